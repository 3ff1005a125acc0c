package supervisor

import "golang.org/x/sys/unix"

// A signature says what a system call does and where its arguments are.
// Positions count from 1, so that 0 means that there is no such argument.
type signature struct {
	op        Op
	dir, path int // the folder's descriptor and the path below it
	toDir, to int
	flags     int
	length    int // of a file that is cut short, or its lower half
	argv      int // the environment follows it

	// The filter itself passes a call whose flags have none of only, have any of unless, or differ from exactly.
	only, unless, exactly uint32
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// With these, as with ftruncate, a file that was opened only for appending can lose data.
const erasingModes = unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_COLLAPSE_RANGE | unix.FALLOC_FL_ZERO_RANGE | unix.FALLOC_FL_INSERT_RANGE

// An opening is any of Append, Update and Overwrite, depending on the call's flags.
const opening Op = -1

var (
	sysExecve    = signature{op: Exec, path: 1, argv: 2}
	sysExecveat  = signature{op: Exec, dir: 1, path: 2, argv: 3}
	sysOpen      = signature{op: opening, path: 1, flags: 2, only: writeFlags}
	sysOpenat    = signature{op: opening, dir: 1, path: 2, flags: 3, only: writeFlags}
	sysOpenat2   = signature{op: opening, dir: 1, path: 2, flags: 3} // a pointer to the flags
	sysCreat     = signature{op: Overwrite, path: 1}
	sysTruncate  = signature{op: Overwrite, path: 1}
	sysFtruncate = signature{op: Overwrite, dir: 1, length: 2}
	sysFallocate = signature{op: Erase, dir: 1, flags: 2, only: erasingModes}
	sysUnlink    = signature{op: Delete, path: 1}
	sysUnlinkat  = signature{op: Delete, dir: 1, path: 2, flags: 3, unless: unix.AT_REMOVEDIR}
	sysRename    = signature{op: Rename, path: 1, to: 2}
	sysRenameat  = signature{op: Rename, dir: 1, path: 2, toDir: 3, to: 4}
	sysRenameat2 = signature{op: Rename, dir: 1, path: 2, toDir: 3, to: 4, flags: 5}
	sysLink      = signature{op: Link, path: 1, to: 2}
	sysLinkat    = signature{op: Link, dir: 1, path: 2, toDir: 3, to: 4, flags: 5}
	sysSymlink   = signature{op: Symlink, path: 1, to: 2}
	sysSymlinkat = signature{op: Symlink, path: 1, toDir: 2, to: 3}
	sysKill      = signature{op: KillAll, flags: 1, exactly: ^uint32(0)} // only of process -1
)

// An abi is one way of calling the kernel: a 64-bit machine also runs 32-bit programs.
type abi struct {
	arch     uint32
	wordSize int
	calls    []numbered
}

type numbered struct {
	number uint32
	*signature
}

// legacyCalls have the same numbers on i386 and 32-bit ARM.
func legacyCalls(others ...numbered) []numbered {
	return append(others, []numbered{
		{5, &sysOpen}, {8, &sysCreat}, {9, &sysLink}, {10, &sysUnlink}, {11, &sysExecve},
		{37, &sysKill}, {38, &sysRename}, {83, &sysSymlink}, {92, &sysTruncate}, {93, &sysFtruncate},
		{193, &sysTruncate}, {437, &sysOpenat2},
	}...)
}

func abisOf(goarch string) []abi {
	switch goarch {
	case "amd64":
		return []abi{
			{unix.AUDIT_ARCH_X86_64, 8, []numbered{
				{257, &sysOpenat}, {2, &sysOpen}, {59, &sysExecve}, {76, &sysTruncate}, {77, &sysFtruncate},
				{82, &sysRename}, {85, &sysCreat}, {86, &sysLink}, {87, &sysUnlink}, {88, &sysSymlink},
				{263, &sysUnlinkat}, {264, &sysRenameat}, {265, &sysLinkat}, {266, &sysSymlinkat},
				{316, &sysRenameat2}, {322, &sysExecveat}, {437, &sysOpenat2}, {62, &sysKill}, {285, &sysFallocate},
			}},
			{unix.AUDIT_ARCH_I386, 4, legacyCalls([]numbered{
				{295, &sysOpenat}, {194, &sysFtruncate}, {301, &sysUnlinkat}, {302, &sysRenameat},
				{303, &sysLinkat}, {304, &sysSymlinkat}, {353, &sysRenameat2}, {358, &sysExecveat}, {324, &sysFallocate},
			}...)},
		}
	case "arm64":
		return []abi{
			{unix.AUDIT_ARCH_AARCH64, 8, []numbered{
				{56, &sysOpenat}, {35, &sysUnlinkat}, {36, &sysSymlinkat}, {37, &sysLinkat}, {38, &sysRenameat},
				{45, &sysTruncate}, {46, &sysFtruncate}, {221, &sysExecve}, {276, &sysRenameat2},
				{281, &sysExecveat}, {437, &sysOpenat2}, {129, &sysKill}, {47, &sysFallocate},
			}},
			{unix.AUDIT_ARCH_ARM, 4, legacyCalls([]numbered{
				{322, &sysOpenat}, {328, &sysUnlinkat}, {329, &sysRenameat}, {330, &sysLinkat},
				{331, &sysSymlinkat}, {382, &sysRenameat2}, {387, &sysExecveat}, {352, &sysFallocate},
				// ftruncate64 pads its length to an even register.
				{194, &signature{op: Overwrite, dir: 1, length: 3}},
			}...)},
		}
	}
	return nil
}
