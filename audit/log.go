package audit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// A Log appends records to a file that other processes append to as well. It
// opens nothing until the first record. Its methods may be called concurrently.
//
// It works on bare descriptors: an os.File would start the runtime's poller in
// every shell.
type Log struct {
	Path     string
	RotateAt int64 // size in bytes at which a new file is begun; 0 for never
	Keep     int   // how many full files are kept

	mu         sync.Mutex
	head, file descriptor
	inode      uint64 // of file
	lockFailed bool
}

type descriptor struct {
	fd   int
	open bool
}

func (d *descriptor) openFile(path string, flags int) (err error) {
	d.close()
	flags |= syscall.O_RDWR | syscall.O_CREAT | syscall.O_CLOEXEC | syscall.O_NOFOLLOW
	d.fd, err = syscall.Open(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		d.fd, err = syscall.Open(path, flags, 0o600)
	}
	d.open = err == nil
	return err
}

func (d *descriptor) close() {
	if d.open {
		_ = syscall.Close(d.fd)
		d.open = false
	}
}

// headPath names the file that holds a log's head, and on which writers take turns.
func headPath(log string) string { return log + ".head" }

// append adds encoded records to the chain.
func (l *Log) append(objects ...[]byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.head.open {
		if err := l.head.openFile(headPath(l.Path), 0); err != nil {
			return err
		}
	}
	// A record out of turn is better than none, and than a shell that hangs
	// because another was suspended while it held the lock.
	if l.lockFailed = !lock(l.head.fd, syscall.LOCK_EX, !l.lockFailed); !l.lockFailed {
		defer syscall.Flock(l.head.fd, syscall.LOCK_UN) //nolint:errcheck // Exiting unlocks too.
	}

	last := readHead(l.head.fd)
	next, err := l.write(objects, last)
	if err != nil {
		// The numbers stay unused, which tells Verify that records were lost.
		next.seq += int64(len(objects))
	}
	_, headErr := syscall.Pwrite(l.head.fd, next.encode(), 0)
	return errors.Join(err, headErr)
}

// Close releases the log's descriptors.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.head.close()
	l.file.close()
}

// lockPatience is how long a process waits for its turn.
const lockPatience = 3 * time.Second

// lock polls, because a wait in flock cannot be given up.
func lock(fd, how int, wait bool) bool {
	for pause, waited := 50*time.Microsecond, time.Duration(0); ; pause = min(2*pause, 2*time.Millisecond) {
		err := syscall.Flock(fd, how|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) || !wait || waited > lockPatience {
			return err == nil
		}
		time.Sleep(pause)
		waited += pause
	}
}

func readHead(fd int) head {
	var line [headLength]byte
	n, _ := syscall.Pread(fd, line[:], 0)
	return parseHead(line[:max(0, n)])
}

// write adds the objects after last, and returns the head as it then is.
func (l *Log) write(objects [][]byte, last head) (head, error) {
	size, err := l.current()
	if err != nil {
		return last, err
	}
	room := len(objects) * longestSeal
	for _, object := range objects {
		room += len(object)
	}
	lines := make([]byte, 0, room)
	if size != last.size {
		var torn bool
		if last, torn = l.recover(last, size); torn {
			lines = append(lines, '\n')
		}
	}
	if l.RotateAt > 0 && last.size >= l.RotateAt && !l.lockFailed && l.rotate() == nil {
		last.size, lines = 0, lines[:0]
		if _, err := l.current(); err != nil {
			return last, err
		}
	}
	next, expired := last.link, []string(nil)
	if last.size == 0 && last.hash != (digest{}) {
		var rotation *Record
		rotation, expired = l.retention()
		lines, next = seal(lines, rotation.encode(), next)
	}
	for _, object := range objects {
		lines, next = seal(lines, object, next)
	}

	n, err := syscall.Write(l.file.fd, lines)
	if err != nil {
		return last, err
	}
	if n < len(lines) {
		return last, errors.Join(io.ErrShortWrite, syscall.Ftruncate(l.file.fd, last.size))
	}
	for _, path := range expired {
		_ = os.Remove(path) // the next rotation tries again
	}
	return head{next, last.size + int64(n)}, nil
}

// current opens the file that is now at the log's path, unless it is open already, and returns its size.
func (l *Log) current() (size int64, err error) {
	var info syscall.Stat_t
	if l.file.open && syscall.Stat(l.Path, &info) == nil && info.Ino == l.inode {
		return info.Size, nil
	}
	if err = l.file.openFile(l.Path, syscall.O_APPEND); err == nil {
		err = syscall.Fstat(l.file.fd, &info)
	}
	l.inode = info.Ino
	return info.Size, err
}

// recover finds the chain's end in a file whose size is not what the head says:
// a writer was killed, or somebody changed the file. It repairs only the former,
// and reports whether the file still ends in the middle of a line.
func (l *Log) recover(last head, size int64) (_ head, torn bool) {
	if size == 0 {
		return head{last.link, 0}, false
	}
	if size > last.size && !l.lockFailed {
		// Whole records that the head has not heard of, then half of one.
		added := l.read(last.size, size)
		whole := bytes.LastIndexByte(added, '\n') + 1
		own, _, _ := readSeal(l.read(last.size-int64(longestSeal), last.size))
		if bytes.HasPrefix(added[whole:], []byte("{")) && own.hash == last.hash && syscall.Ftruncate(l.file.fd, last.size+int64(whole)) == nil {
			size = last.size + int64(whole)
		}
	}
	end := l.read(size-int64(longestSeal), size)
	if own, _, ok := readSeal(end); ok && own.seq > last.seq {
		last.link = own
	}
	return head{last.link, size}, len(end) > 0 && end[len(end)-1] != '\n'
}

func (l *Log) read(from, to int64) []byte {
	from = max(0, from)
	data := make([]byte, to-from)
	n, _ := syscall.Pread(l.file.fd, data, from)
	return data[:max(0, n)]
}
