package settings

import (
	"errors"
	"path/filepath"
	"strings"
)

// Log is the [log] table.
type Log struct {
	Path     string `toml:"path"` // empty for the state folder, or NoLog
	RotateMB int    `toml:"rotate_mb"`
	Keep     int    `toml:"keep"`
}

// NoLog is the path that turns the log off.
const NoLog = "none"

func defaultLog() Log { return Log{RotateMB: 32, Keep: 8} }

// validate names the key that is wrong, and why.
func (l Log) validate() (key string, err error) {
	switch {
	case l.Path != "" && l.Path != NoLog && !filepath.IsAbs(l.Path) && !strings.HasPrefix(l.Path, "~/"):
		return "path", errors.New(`must be "none", or a file's path that starts with / or ~/`)
	case strings.HasPrefix(l.Path, "/dev/") && !strings.HasPrefix(l.Path, "/dev/shm/"), strings.HasSuffix(l.Path, "/"):
		return "path", errors.New(`must name a regular file; "none" turns the log off`)
	case l.RotateMB < 1 || l.RotateMB > 1<<20:
		return "rotate_mb", errors.New("must be from 1 to 1048576")
	case l.Keep < 1:
		return "keep", errors.New("must be at least 1")
	}
	return "", nil
}
