package supervisor

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// No mapping ends within a chunk, whatever the size of a page.
	chunkSize  = 4096
	chunksKept = 8
	// What execve accepts in one string, and in all of them.
	maxArgument  = 32 * 64 << 10
	maxArguments = 6 << 20
)

// memory reads a suspended thread's. It keeps the latest chunks, since arrays and their strings share a few.
type memory struct {
	thread int
	held   int // how many chunks have been read for this call
	starts [chunksKept]uint64
	used   [chunksKept]bool
	before int    // how many of the starts are the last call's, until they are read again
	text   []byte // room to gather strings in

	environmentText string // the latest, and what it splits into
	variables       []string

	chunks [chunksKept][chunkSize]byte
}

// attach turns to another call.
func (m *memory) attach(thread int) {
	m.thread, m.held, m.before = thread, 0, 0
	for i, used := range m.used {
		if used {
			m.starts[m.before] = m.starts[i]
			m.before++
		}
	}
	clear(m.used[:])
}

// readAsBefore reads at once all the chunks that the last call used. The children
// of one parent have their arguments and environment in the same places.
func (m *memory) readAsBefore() {
	var remote [chunksKept]unix.RemoteIovec
	for i, start := range m.starts[:m.before] {
		remote[i] = unix.RemoteIovec{Base: uintptr(start), Len: chunkSize}
	}
	local := unix.Iovec{Base: &m.chunks[0][0]}
	local.SetLen(m.before * chunkSize)
	n, _ := unix.ProcessVMReadv(m.thread, []unix.Iovec{local}, remote[:m.before], 0) // it stops at one that has gone
	m.held = max(n, 0) / chunkSize
}

func readMemory(thread int, address uint64, into []byte) (int, error) {
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	return unix.ProcessVMReadv(thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

func (m *memory) write(address uint64, data []byte) error {
	local := unix.Iovec{Base: unsafe.SliceData(data)}
	local.SetLen(len(data))
	_, err := unix.ProcessVMWritev(m.thread, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	return err
}

// from returns the bytes from address to the end of its chunk. They are valid until the next call.
func (m *memory) from(address uint64) ([]byte, error) {
	start := address - address%chunkSize
	if slices.Contains(m.starts[:m.before], start) {
		m.readAsBefore()
	}
	m.before = 0
	i := slices.Index(m.starts[:min(m.held, chunksKept)], start)
	if i < 0 {
		i = m.held % chunksKept
		if _, err := readMemory(m.thread, start, m.chunks[i][:]); err != nil {
			m.held = 0
			return nil, err
		}
		m.starts[i] = start
		m.held++
	}
	m.used[i] = true
	return m.chunks[i][address-start:], nil
}

func (m *memory) fill(data []byte, address uint64) error {
	for done := 0; done < len(data); {
		chunk, err := m.from(address + uint64(done))
		if err != nil {
			return err
		}
		done += copy(data[done:], chunk)
	}
	return nil
}

// string reads a C string of at most limit bytes.
func (m *memory) string(address uint64, limit int) (_ string, err error) {
	m.text, err = m.appendString(m.text[:0], address, limit)
	return string(m.text), err
}

func (m *memory) appendString(text []byte, address uint64, limit int) ([]byte, error) {
	for size := 0; size <= limit; {
		chunk, err := m.from(address + uint64(size))
		if err != nil {
			return nil, err
		}
		before, _, ends := bytes.Cut(chunk, []byte{0})
		if text, size = append(text, before...), size+len(before); ends {
			return text, nil
		}
	}
	return nil, unix.ENAMETOOLONG
}

// strings reads an array like argv.
func (m *memory) strings(address uint64, wordSize int) ([]string, error) {
	text, err := m.gather(address, wordSize)
	return splitStrings(string(text)), err
}

// environment is like strings. A build passes on the same one many times, and gets the same slice.
func (m *memory) environment(address uint64, wordSize int) ([]string, error) {
	text, err := m.gather(address, wordSize)
	if string(text) != m.environmentText {
		m.environmentText = string(text)
		m.variables = splitStrings(m.environmentText)
	}
	return m.variables, err
}

// gather puts an array's strings end to end. They are valid until the next call.
func (m *memory) gather(address uint64, wordSize int) (_ []byte, err error) {
	m.text = m.text[:0]
	for count := 0; address != 0; count++ {
		var word [8]byte
		if err := m.fill(word[:wordSize], address+uint64(count*wordSize)); err != nil {
			return nil, err
		}
		pointer := binary.LittleEndian.Uint64(word[:])
		if pointer == 0 {
			break
		}
		if m.text, err = m.appendString(m.text, pointer, maxArgument); err != nil {
			return nil, err
		}
		if m.text = append(m.text, 0); len(m.text)+(count+1)*wordSize > maxArguments {
			return nil, unix.E2BIG
		}
	}
	return m.text, nil
}

// splitStrings divides C strings that lie end to end.
func splitStrings(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
}
