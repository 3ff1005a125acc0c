package supervisor

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Judge answers for one command's tree of processes. Its methods are called
// concurrently, and one that waits holds up only the process that it is about.
type Judge interface {
	// Call lets a call go ahead by returning nil. An error ends the command, and is its message.
	Call(*Call) error
	// Inheritance is what a shell that has started within the command is told.
	Inheritance(shell *Call) []byte
	// Nested receives the brief of a command that a shell within the tree is about to start.
	Nested(shell *Call, brief []byte)
	// Report hands a message to the shell that owns the command's line. It
	// returns false if that shell has gone.
	Report(message string) bool
	// Close is called when the tree's last process has ended.
	Close()
}

// Serve is the supervisor process. newJudge is given each Watch's Brief, and owns its Files.
func Serve(newJudge func(root Process, brief []byte, files []int) Judge) error {
	if argv := os.Args; argv[len(argv)-1] == detachArg {
		_, err := spawnSelf(argv[:len(argv)-1], socketFD)
		return err
	}
	shedInheritance()
	askForShortSlices()
	var trees sync.WaitGroup
	defer trees.Wait()
	for {
		brief, files, err := receiveWatch()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		trees.Go(func() {
			watch(listener(files[0]), func(root Process) Judge { return newJudge(root, brief, files[1:]) })
		})
	}
}

// shedInheritance drops what came with the shell: a harness waits for its pipes
// to close, and a limit that a script set for itself must not starve the guard.
func shedInheritance() {
	unix.CloseOnExec(socketFD)
	names, _ := os.ReadDir("/proc/self/fd") // Available has seen /proc
	for _, name := range names {
		fd, _ := strconv.Atoi(name.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > socketFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
	for _, resource := range []int{unix.RLIMIT_FSIZE, unix.RLIMIT_CPU, unix.RLIMIT_AS, unix.RLIMIT_DATA, unix.RLIMIT_NPROC} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < limit.Max {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: limit.Max, Max: limit.Max}) // always permitted
		}
	}
	unix.Umask(0o077)
}

// askForShortSlices makes a busy machine run the supervisor as soon as it wakes
// (Linux 6.12), since a process is waiting and its call can still be interrupted.
// It gets no more time in all. Later threads inherit the setting.
func askForShortSlices() {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Policy == unix.SCHED_NORMAL {
			attr.Runtime = uint64(200 * time.Microsecond)
			_ = unix.SchedSetAttr(id, attr, 0) // it is only slower without
		}
	}
}

// receiveWatch reads what Watch.attach sends. The first descriptor is the listener.
func receiveWatch() (brief []byte, files []int, err error) {
	header, control := make([]byte, 4), make([]byte, unix.CmsgSpace(8*4))
	n, controlSize, err := receive(header, control)
	if err != nil {
		return nil, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil || n < len(header) || len(messages) != 1 {
		return nil, nil, errors.Join(err, errors.New("a message from the shell has no listener"))
	}
	if files, err = unix.ParseUnixRights(&messages[0]); err != nil {
		return nil, nil, err
	}
	brief = make([]byte, binary.NativeEndian.Uint32(header))
	for rest := brief; len(rest) > 0 && err == nil; rest = rest[n:] {
		n, _, err = receive(rest, nil)
	}
	return brief, slices.Clip(files), err
}

func receive(data, control []byte) (n, controlSize int, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, controlSize, _, _, err = unix.Recvmsg(socketFD, data, control, unix.MSG_CMSG_CLOEXEC)
	}
	if err == nil && n == 0 {
		err = io.EOF
	}
	return max(n, 0), controlSize, err
}
