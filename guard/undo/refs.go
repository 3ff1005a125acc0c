package undo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const stashRef = "refs/stash"

// A Ref is a git reference that is about to be dropped or moved.
type Ref struct {
	Repository string
	Name       string // such as refs/heads/wip, or refs/stash for any stash
	Commit     string
}

// keepRef packs the objects that only the lost references reach, so that they outlive `git gc`.
func (l *lease) keepRef(dir string, ref Ref, lost []Ref) (Item, error) {
	item := Item{Path: Text(ref.Repository), Ref: Text(ref.Name), Commit: ref.Commit}
	item.Blob = digest(fmt.Sprint(ref), 32)
	subject, err := git(ref.Repository, nil, "log", "-1", "--no-show-signature", "--format=%s", ref.Commit, "--")
	if err != nil {
		return item, err
	}
	item.Subject = Text(subject)

	args := []string{"rev-list", "--objects", ref.Commit, "--not", "--exclude=" + stashRef}
	for _, other := range lost {
		args = append(args, "--exclude="+other.Name)
	}
	objects, err := git(ref.Repository, nil, append(args, "--glob=refs/*", "--")...)
	if err != nil {
		return item, err
	}
	return item, replace(filepath.Join(dir, item.Blob), func(temp string) error {
		pack, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		defer pack.Close()
		if objects != "" {
			objects += "\n"
		}
		if err := runGit(ref.Repository, strings.NewReader(objects), pack, "pack-objects", "-q", "--stdout"); err != nil {
			return err
		}
		info, err := pack.Stat()
		if err != nil {
			return err
		}
		item.Size = info.Size()
		return l.reserve(footprint(item.Size))
	})
}

// commits lists what the item's reference names now: one commit, or every stash.
func (item Item) commits() []string {
	args := []string{"rev-parse", "--verify", "-q", string(item.Ref)}
	if item.Ref == stashRef {
		args = []string{"rev-list", "--walk-reflogs", stashRef, "--"}
	}
	commits, _ := git(string(item.Path), nil, args...) // it fails if there is none
	return strings.Fields(commits)
}

func (item Item) refIntact() bool { return slices.Contains(item.commits(), item.Commit) }

func (r *restoring) ref(item Item) error {
	repository, name := string(item.Path), string(item.Ref)
	pack, err := os.Open(filepath.Join(r.entry.dir, item.Blob))
	if err != nil {
		return err
	}
	defer pack.Close()
	if _, err := git(repository, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	if name == stashRef {
		_, err := git(repository, nil, "stash", "store", "--message="+string(item.Subject), item.Commit)
		return err
	}
	for _, commit := range item.commits() {
		if err := r.saveReplaced(nil, []Ref{{repository, name, commit}}); err != nil {
			return err
		}
	}
	args := []string{"update-ref", "-m", "gshell undo", name, item.Commit}
	if head, _ := git(repository, nil, "symbolic-ref", "-q", "HEAD"); head == name || name == "HEAD" {
		// --keep refuses to touch a file with changes, but not one that is ignored.
		added, err := git(repository, nil, "diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", "HEAD", item.Commit, "--")
		if err != nil {
			return err
		}
		var files []File
		for path := range strings.FieldsFuncSeq(added, func(r rune) bool { return r == 0 }) {
			files = append(files, File{Path: filepath.Join(repository, path)})
		}
		if err := r.saveReplaced(files, nil); err != nil {
			return err
		}
		args = []string{"reset", "-q", "--keep", item.Commit}
	}
	_, err = git(repository, nil, args...)
	return err
}

// refillFolders has git put its own files back into the folders that the undo
// has made again. They were never saved, and nothing is in their way.
func (r *restoring) refillFolders() {
	for dir := range r.folders {
		if _, inner := r.folders[filepath.Dir(dir)]; inner {
			continue
		}
		// Outside a repository these fail, and there is nothing to do.
		if deleted, _ := git(dir, nil, "ls-files", "--deleted", "-z"); deleted != "" {
			_, _ = git(dir, strings.NewReader(deleted), "checkout-index", "-q", "-u", "-z", "--stdin")
		}
	}
}

func git(repository string, stdin io.Reader, args ...string) (string, error) {
	var stdout bytes.Buffer
	err := runGit(repository, stdin, &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

func runGit(repository string, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"-C", repository, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor="}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	// In a hook, GIT_DIR and its kind name some other repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	err := cmd.Run()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return err
}
