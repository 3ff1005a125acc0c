package interp

import (
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// resolve turns a name as this shell sees it into one that the process can open.
func (sh *Shell) resolve(name string) string {
	if n, ok := namedDescriptor(name); ok {
		fd := -1
		if f := sh.fds.get(n); f != nil {
			fd, _ = f.real() // -1 makes a name that does not exist
		}
		return "/dev/fd/" + strconv.Itoa(fd)
	}
	if sh.folder.current {
		return name
	}
	return sh.absolute(name)
}

// absolute does not clean the name, since .. after a link is the kernel's to resolve.
func (sh *Shell) absolute(name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(sh.dir(), "/") + "/" + strings.TrimPrefix(name, "./")
}

func (sh *Shell) open(name string, flags int) (*file, error) {
	if network, address, ok := socketName(name); ok {
		return dial(network, address)
	}
	path := sh.resolve(name)
	var fd int
	open := func(flags int) (err error) {
		for fd, err = -1, unix.EINTR; errors.Is(err, unix.EINTR); {
			fd, err = unix.Open(path, flags|unix.O_CLOEXEC, 0o666)
		}
		return err
	}
	mask := sh.umask
	resume := sh.park()
	// An existing file may block, being a FIFO, so only its creation holds the umask.
	err := error(unix.ENOENT)
	if flags&unix.O_EXCL == 0 {
		err = open(flags &^ unix.O_CREAT)
	}
	if errors.Is(err, unix.ENOENT) && flags&unix.O_CREAT != 0 {
		err = sh.proc.withUmask(mask, func() error { return open(flags) })
	}
	resume()
	if err != nil {
		return nil, err
	}
	f := newFile(fd)
	if n, ok := namedDescriptor(name); ok && flags == unix.O_RDONLY && !sh.fds.get(n).writes {
		original := sh.fds.get(n)
		f.feed, f.path, f.text = original.feed, original.path, original.text
	} else if flags == unix.O_RDONLY {
		f.path = sh.absolute(name)
	}
	return f, nil
}

var errClobber = errors.New("cannot overwrite existing file")

// openNew is > under noclobber.
func (sh *Shell) openNew(name string) (*file, error) {
	var st unix.Stat_t
	if unix.Stat(sh.resolve(name), &st) == nil && st.Mode&unix.S_IFMT != unix.S_IFREG {
		return sh.open(name, unix.O_WRONLY)
	}
	f, err := sh.open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if errors.Is(err, unix.EEXIST) {
		return nil, errClobber
	}
	return f, err
}

// newDocument holds a here-document: in a pipe if that cannot block, as bash does, and else in a file.
func newDocument(text string) (*file, error) {
	var fds [2]int
	var err error
	if len(text) <= pipeSize {
		if fds, err = rawPipe(); err != nil {
			return nil, err
		}
		defer closeFD(fds[1])
	} else {
		if fds[0], err = unnamedFile("here-document"); err != nil {
			return nil, err
		}
		fds[1] = fds[0]
	}
	f := newFile(fds[0])
	if err = writeAll(fds[1], text); err == nil && fds[0] == fds[1] {
		_, err = unix.Seek(f.fd, 0, io.SeekStart)
	}
	if err != nil {
		f.release()
		return nil, err
	}
	f.text = text
	return f, nil
}

// socketName recognises /dev/tcp/HOST/PORT and /dev/udp/HOST/PORT.
func socketName(name string) (network, address string, ok bool) {
	if !strings.HasPrefix(name, "/dev/tcp/") && !strings.HasPrefix(name, "/dev/udp/") {
		return "", "", false
	}
	host, port, ok := strings.Cut(name[len("/dev/tcp/"):], "/")
	return name[len("/dev/"):len("/dev/tcp")], net.JoinHostPort(host, port), ok
}

func dial(network, address string) (f *file, err error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	var fd int
	if failed := raw.Control(func(s uintptr) { fd, err = unix.FcntlInt(s, unix.F_DUPFD_CLOEXEC, 3) }); failed != nil || err != nil {
		return nil, errors.Join(failed, err)
	}
	return newFile(fd), unix.SetNonblock(fd, false)
}
