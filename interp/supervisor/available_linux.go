package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Available says why programs cannot be watched here, if they cannot. It must be
// known in advance, because a filter cannot be taken off again.
func Available() error { return available() }

var available = sync.OnceValue(func() error {
	if Nested() {
		return nil
	}
	if abis() == nil {
		return errors.New("it needs an amd64 or arm64 processor")
	}
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name) // a version that cannot be read counts as 0.0
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	if major < 5 || major == 5 && minor < 9 { // before it, a listener never hangs up
		return errors.New("it needs Linux 5.9 or later")
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is not mounted for this process's namespace")
	}
	if err := memoryReadable(); err != nil {
		return err
	}
	action := uint32(unix.SECCOMP_RET_USER_NOTIF)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action))); errno != 0 {
		return fmt.Errorf("the kernel or a sandbox denies seccomp notifications (%w)", errno)
	}
	if !filtered() {
		return nil
	}
	// Only trying tells whether the filter that is already there has a listener.
	result := make(chan error)
	onSpareThread(func() {
		listener, err := install()
		if err == nil {
			err = unix.Close(listener)
		}
		result <- err
	})
	if err := <-result; err != nil {
		return fmt.Errorf("a container or sandbox allows no second supervisor (%w)", err)
	}
	return nil
})

func filtered() bool {
	mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return err != nil || mode != 0
}

// memoryReadable finds out whether a process may read the arguments of its siblings' calls.
func memoryReadable() error {
	sample := make([]byte, 1)
	if _, err := readMemory(os.Getpid(), uint64(uintptr(unsafe.Pointer(&filter()[0]))), sample); err != nil {
		return fmt.Errorf("a sandbox denies reading other processes' memory (%w)", err)
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	if !yamaAllows(string(bytes.TrimSpace(scope)), mayTrace) {
		return errors.New("reading other processes' memory is restricted by kernel.yama.ptrace_scope")
	}
	return nil
}

func yamaAllows(scope string, privileged func() bool) bool {
	return scope == "" || scope == "0" || scope != "3" && privileged()
}

func mayTrace() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_PTRACE) != 0
}

// GainsPrivileges reports whether a program needs rights that it would not get
// under the filter: it is setuid or setgid, or has file capabilities.
func GainsPrivileges(path string, info fs.FileInfo) bool {
	if os.Geteuid() == 0 {
		return false
	}
	owner := info.Sys().(*syscall.Stat_t)
	if info.Mode()&fs.ModeSetuid != 0 && int(owner.Uid) != os.Geteuid() ||
		info.Mode()&fs.ModeSetgid != 0 && int(owner.Gid) != os.Getegid() && owner.Uid == 0 {
		return true
	}
	_, err := unix.Getxattr(path, "security.capability", nil)
	return err == nil
}
