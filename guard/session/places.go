package session

import (
	"errors"

	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Places are the folders that the guard depends on. They are empty for a user
// who has no home.
type Places struct {
	Home   string
	Config string // holds config.toml
	State  string
}

// Where returns the places in force: those of the outermost gshell, whatever
// the environment has become since.
func Where() (Places, error) { return where() }

var where = sync.OnceValues(func() (Places, error) {
	own := placesIn(os.Getenv)
	if inherited.role == Unmarked || own.digest() == inherited.places {
		return own, nil
	}
	if p := published(inherited.places); p.digest() == inherited.places {
		return p, nil
	}
	for ancestor := range lineage(os.Getppid()) {
		if p := placesIn(ancestor.environment()); p.digest() == inherited.places {
			return p, nil
		}
	}
	return Places{}, errors.New("cannot find the settings of the guarded shell around this one; " +
		"restore HOME, XDG_CONFIG_HOME and XDG_STATE_HOME")
})

// StateDir is the state folder, which may not exist yet. It is empty if there is none.
func StateDir() string {
	places, _ := Where()
	return places.State
}

func placesIn(getenv func(string) string) Places {
	var p Places
	if home := getenv("HOME"); filepath.IsAbs(home) {
		p.Home = filepath.Clean(home)
	} else if account, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		p.Home = account.HomeDir
	}
	folder := func(variable, usual string) string {
		if base := getenv(variable); filepath.IsAbs(base) {
			return filepath.Join(base, "gshell")
		}
		if p.Home == "" {
			return ""
		}
		return filepath.Join(p.Home, usual, "gshell")
	}
	p.Config = folder("XDG_CONFIG_HOME", ".config")
	p.State = folder("XDG_STATE_HOME", ".local/state")
	return p
}

func (p Places) encode() string {
	return fields{{"home", p.Home}, {"config", p.Config}, {"state", p.State}}.document()
}

func (p Places) digest() uint32 { return digest(p.encode()) & placesMask }

// A mark has room only for a digest. The places themselves are the target of a
// link that is named after the digest, in a folder that no variable can move.

func noticeBoard() string { return sharedTemp + "/gshell-" + strconv.Itoa(os.Getuid()) }

func notice(digest uint32) string {
	return noticeBoard() + "/" + strconv.FormatUint(uint64(digest), 16)
}

// publish may fail, as in a sandbox. Where then asks the ancestors.
func (p Places) publish() {
	text, link := p.encode(), notice(p.digest())
	if unix.Symlink(text, link) == unix.ENOENT {
		_ = unix.Mkdir(noticeBoard(), 0o700)
		_ = unix.Symlink(text, link)
	}
}

func published(digest uint32) Places {
	var st unix.Stat_t
	if unix.Lstat(noticeBoard(), &st) != nil || int(st.Uid) != os.Getuid() || st.Mode&0o022 != 0 {
		return Places{}
	}
	text, _ := os.Readlink(notice(digest))
	f, _ := parseFields(text)
	return Places{f.get("home"), f.get("config"), f.get("state")}
}

// WorkspaceAround returns the repository around dir, or else dir, but never a
// folder that holds the home.
func WorkspaceAround(dir string) string {
	places, _ := Where()
	home := places.Home
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	tooWide := func(dir string) bool { return dir == "/" || strings.HasPrefix(home+"/", dir+"/") }
	if !filepath.IsAbs(dir) || tooWide(dir) {
		return ""
	}
	for up := dir; !tooWide(up); up = filepath.Dir(up) {
		if unix.Access(up+"/.git", unix.F_OK) == nil {
			return up
		}
	}
	return dir
}
