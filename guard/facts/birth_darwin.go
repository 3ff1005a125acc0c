package facts

import (
	"time"

	"golang.org/x/sys/unix"
)

// Born is when a file was created, or the zero time if the file system does not say.
func Born(path string) time.Time {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return time.Time{}
	}
	return time.Unix(st.Btim.Unix())
}

// Now reads the clock that files are stamped with.
func Now() time.Time { return time.Now() }
