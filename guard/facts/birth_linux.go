package facts

import (
	"time"

	"golang.org/x/sys/unix"
)

// Born is when a file was created, or the zero time if the file system does not say.
func Born(path string) time.Time {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st) != nil || st.Mask&unix.STATX_BTIME == 0 {
		return time.Time{}
	}
	return time.Unix(st.Btime.Sec, int64(st.Btime.Nsec))
}

// Now reads the clock that files are stamped with, which lags time.Now by up to
// a tick. No file made later seems older. Since Linux 6.13, none made earlier
// seems as new: touching a file whose time has been looked at gives it an exact
// stamp, and that becomes the least for all later ones.
func Now() time.Time {
	if fd, err := unix.MemfdCreate("gshell-clock", unix.MFD_CLOEXEC); err == nil {
		defer unix.Close(fd)
		var st unix.Stat_t
		if unix.Fstat(fd, &st) == nil && unix.Fchmod(fd, 0) == nil && unix.Fstat(fd, &st) == nil {
			return time.Unix(st.Ctim.Unix())
		}
	}
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) != nil {
		return time.Now()
	}
	return time.Unix(now.Unix())
}
