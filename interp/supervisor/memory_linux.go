package supervisor

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// No mapping ends within a chunk, whatever the size of a page.
	chunkSize = 4096
	// What execve accepts in one string, and in all of them.
	maxArgument  = 32 * 64 << 10
	maxArguments = 6 << 20
)

// memory reads a suspended thread's. It keeps the last chunk, where an argument's neighbours usually are.
type memory struct {
	thread int
	start  uint64
	chunk  []byte
	buffer *[chunkSize]byte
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
	if address < m.start || address-m.start >= uint64(len(m.chunk)) {
		m.start, m.chunk = address-address%chunkSize, m.buffer[:]
		if _, err := readMemory(m.thread, m.start, m.chunk); err != nil {
			m.chunk = nil
			return nil, err
		}
	}
	return m.chunk[address-m.start:], nil
}

func (m *memory) bytes(address uint64, size int) (data []byte, err error) {
	for len(data) < size {
		chunk, err := m.from(address + uint64(len(data)))
		if err != nil {
			return nil, err
		}
		data = append(data, chunk[:min(len(chunk), size-len(data))]...)
	}
	return data, nil
}

// string reads a C string of at most limit bytes.
func (m *memory) string(address uint64, limit int) (string, error) {
	var text []byte
	for len(text) <= limit {
		chunk, err := m.from(address + uint64(len(text)))
		if err != nil {
			return "", err
		}
		before, _, ends := bytes.Cut(chunk, []byte{0})
		if ends && text == nil {
			return string(before), nil
		}
		if text = append(text, before...); ends {
			return string(text), nil
		}
	}
	return "", unix.ENAMETOOLONG
}

// strings reads an array like argv.
func (m *memory) strings(pointers *memory, address uint64, wordSize int) (list []string, err error) {
	for total := 0; address != 0; address += uint64(wordSize) {
		word, err := pointers.bytes(address, wordSize)
		if err != nil {
			return nil, err
		}
		pointer := binary.LittleEndian.Uint64(append(word, 0, 0, 0, 0))
		if pointer == 0 {
			break
		}
		text, err := m.string(pointer, maxArgument)
		if err != nil {
			return nil, err
		}
		if total += len(text) + 1 + wordSize; total > maxArguments {
			return nil, unix.E2BIG
		}
		list = append(list, text)
	}
	return list, nil
}
