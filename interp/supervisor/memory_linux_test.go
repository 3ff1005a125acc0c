package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An arena is memory of this process that stands in for a caller's.
type arena []byte

func newArena(t *testing.T, size int) arena {
	if err := memoryReadable(); err != nil {
		t.Skip(err)
	}
	data, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(data) })
	return data
}

func (a arena) address(offset int) uint64 { return uint64(uintptr(unsafe.Pointer(&a[offset]))) }

// Each call rewrites the places that the last one used, so nothing that was kept may be believed.
func TestMemoryIsReadAfreshForEachCall(t *testing.T) {
	const slots, slotSize = 24, 3000
	a, m, random := newArena(t, (slots+1)*slotSize), new(memory), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var want []string
		order := random.Perm(slots + 1)
		array := order[0] * slotSize
		pointers := a[array:array]
		for _, slot := range order[1 : 1+random.IntN(slots)] {
			text := bytes.Repeat([]byte{byte(1 + random.IntN(255))}, random.IntN(2)*random.IntN(slotSize))
			copy(a[slot*slotSize:], append(text, 0))
			want, pointers = append(want, string(text)), binary.LittleEndian.AppendUint64(pointers, a.address(slot*slotSize))
		}
		clear(a[array+len(pointers):][:8])
		m.attach(os.Getpid())
		for _, read := range []func(uint64, int) ([]string, error){m.strings, m.environment, m.environment} {
			if got, err := read(a.address(array), 8); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %.20q, %v; want %.20q", got, err, want)
			}
		}
	}
}

func TestMemoryThatHasGone(t *testing.T) {
	page := os.Getpagesize()
	a, m := newArena(t, 2*page), new(memory)
	copy(a, "first")
	copy(a[page:], "second")
	m.attach(os.Getpid())
	for _, offset := range []int{0, page} {
		if _, err := m.string(a.address(offset), page); err != nil {
			t.Fatal(err)
		}
	}
	if err := unix.Mprotect(a[:page], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	m.attach(os.Getpid())
	if got, err := m.string(a.address(page), page); got != "second" {
		t.Errorf("beside it: got %q, %v", got, err)
	}
	if got, err := m.string(a.address(0), page); !errors.Is(err, unix.EFAULT) {
		t.Errorf("in it: got %q, %v", got, err)
	}
}
