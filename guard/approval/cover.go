package approval

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"gshell/guard/session"
)

// A Cover is what an approval lets the approved command's children do.
type Cover struct {
	Action   string   `json:"action"` // the hash of the approved action
	Rule     string   `json:"rule"`
	Commands []string `json:"commands"` // hashes of the commands within its arguments
	Paths    []string `json:"paths"`    // hashes of the paths that it was seen to harm
}

const coverFor = 24 * time.Hour

// Extend stores a cover and returns the token by which children find it. They
// are not handed the cover itself, because then they could write their own.
func (s Store) Extend(c Cover) (token string, err error) {
	dir := s.dir + "/covers"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for _, name := range names(dir) {
		if info, err := os.Stat(dir + "/" + name); err == nil && time.Since(info.ModTime()) > coverFor {
			os.Remove(dir + "/" + name)
		}
	}
	token = rand.Text()
	if err := session.WriteJSON(dir+"/"+token, formatVersion, c); err != nil {
		return "", err
	}
	return token, nil
}

// Cover returns the cover that a token stands for.
func (s Store) Cover(token string) (Cover, error) {
	return session.ReadJSON[Cover](s.dir+"/covers/"+filepath.Base(token), formatVersion)
}
