package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// A world is a workspace and a store.
type world struct {
	*testing.T
	Store
	work string
}

func newWorld(t *testing.T, script string) *world {
	w := &world{t, Store{filepath.Join(t.TempDir(), "undo"), time.Hour, 1 << 20}, t.TempDir()}
	t.Cleanup(func() { w.sh("chmod -R u+rwx .") })
	w.sh(script)
	return w
}

func (w *world) sh(script string) string {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.work
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.work, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test", "EMAIL=test@example.invalid"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) line(key string) Line {
	return Line{Key: key, Workspace: Text(w.work), Command: Text(key)}
}

// files reads "rm:NAME", "write:NAME" and "mv:FROM:TO".
func (w *world) files(losses ...string) (files []File) {
	for _, loss := range losses {
		words := strings.Split(loss, ":")
		file := File{Path: filepath.Join(w.work, words[len(words)-1]), Vanishes: words[0] != "write"}
		if words[0] == "mv" {
			file.From = filepath.Join(w.work, words[1])
		}
		files = append(files, file)
	}
	return files
}

func (w *world) save(key string, losses ...string) {
	w.Helper()
	if err := w.Save(w.line(key), w.files(losses...), nil); err != nil {
		w.Fatal(err)
	}
}

func (w *world) restore(id string) Result {
	w.Helper()
	e, err := w.entry(id)
	if err != nil {
		w.Fatal(err)
	}
	result, err := w.Restore(e, e.Items)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

func (w *world) commands() (commands string) {
	entries, err := w.List()
	if err != nil {
		w.Fatal(err)
	}
	for _, e := range entries {
		commands += string(e.Command) + " "
	}
	return strings.TrimSpace(commands)
}

func (w *world) snapshot() map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(w.work, func(path string, _ fs.DirEntry, _ error) error {
		item, err := describe(path)
		var content []byte
		if item.Mode.IsRegular() {
			content, _ = os.ReadFile(path)
		}
		files[strings.TrimPrefix(path, w.work)] = fmt.Sprintf("%v %s %s", item.Mode, item.Target, content)
		return err
	})
	if err != nil {
		w.Fatal(err)
	}
	return files
}

func (w *world) expect(want map[string]string) {
	w.Helper()
	if got := w.snapshot(); !maps.Equal(got, want) {
		w.Errorf("got  %q\nwant %q", got, want)
	}
}

const sample = `echo a >a; echo b >b; echo c >c; chmod 751 b; mkdir -p d/e d/empty; echo f >d/e/f; chmod 710 d/e
ln -s ../a d/link; echo odd >"$(printf 'n\nl\377"')"`

func TestRestore(t *testing.T) {
	// Each step is what is saved, and then what runs.
	for name, steps := range map[string][][2]string{
		"deleted":                {{"rm:b", "rm b"}},
		"overwritten":            {{"write:b", "echo x >b"}},
		"same size":              {{"write:a", "echo x >a"}},
		"twice":                  {{"write:a", "echo x >a"}, {"write:a", "echo y >a"}},
		"folder":                 {{"rm:d", "rm -r d"}},
		"file by file":           {{"rm:d/e/f", "rm d/e/f; rmdir d/e"}},
		"odd name":               {{"rm:n\nl\xff\"", "rm n*"}},
		"moved over":             {{"mv:a:b", "mv a b"}},
		"moved on":               {{"mv:a:b", "mv a b"}, {"mv:b:c", "mv b c"}},
		"two moved over one":     {{"mv:a:c", "mv a c"}, {"mv:b:c", "mv b c"}},
		"changed, then moved on": {{"write:b", "echo x >b"}, {"mv:a:b", "mv a b"}},
		"deletion failed":        {{"rm:a", "true"}, {"write:a", "echo x >a"}},
		"now a folder":           {{"rm:a", "rm a; mkdir a; echo new >a/new"}},
		"folder is now a file":   {{"rm:d", "rm -r d; echo new >d"}},
		"now a link":             {{"rm:a", "ln -sf b a"}},
		"folder is now a link":   {{"rm:d", "rm -r d; ln -s . d"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sample)
			before := w.snapshot()
			for _, step := range steps {
				w.save("line", step[0])
				w.sh(step[1])
			}
			after := w.snapshot()
			result := w.restore(w.line("line").ID())
			w.expect(before)
			if again := w.restore(w.line("line").ID()); len(again.Restored) > 0 {
				t.Errorf("a second undo restored %v", again.Restored)
			}
			if result.Replaced != "" {
				w.restore(result.Replaced)
			}
			now := w.snapshot()
			for path, file := range after {
				if now[path] != file {
					t.Errorf("the undo lost %s: %q is now %q", path, file, now[path])
				}
			}
		})
	}
}

func TestRandomLinesAreUndone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		w := newWorld(t, "for f in a b c d; do echo $f >$f; done")
		before := w.snapshot()
		for step := range 5 {
			from, to := string(rune('a'+random.IntN(4))), string(rune('a'+random.IntN(4)))
			source, target := filepath.Join(w.work, from), filepath.Join(w.work, to)
			var err error
			switch kind := random.IntN(3); {
			case vacant(source) || vacant(target) || from == to:
			case kind == 0:
				w.save("line", "rm:"+to)
				err = os.Remove(target)
			case kind == 1:
				w.save("line", "write:"+to)
				err = os.WriteFile(target, fmt.Append(nil, step), 0)
			default:
				w.save("line", "mv:"+from+":"+to)
				err = os.Rename(source, target)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if w.commands() != "" {
			w.restore(w.line("line").ID())
		}
		w.expect(before)
	}
}

func TestNothingIsRestoredThroughANewLink(t *testing.T) {
	w := newWorld(t, "mkdir lib shared; echo mine >lib/a; echo same >lib/b; echo theirs >shared/a; echo same >shared/b")
	before := w.snapshot()
	w.save("line", "rm:lib/a", "rm:lib/b")
	w.sh("rm -r lib; ln -s shared lib")
	w.restore(w.line("line").ID())
	w.expect(before)
}

func TestHardLinks(t *testing.T) {
	w := newWorld(t, "echo a >a; ln a b; echo c >c; ln c d; echo e >e; ln e f")
	w.save("line", "rm:a", "rm:b", "write:c", "rm:e")
	w.sh("rm a b e; echo x >c; echo x >f")
	w.restore(w.line("line").ID())
	if got := w.sh("test a -ef b; test c -ef d; cat a d e"); got != "a\nc\ne" {
		t.Errorf("got %q", got)
	}
}

func TestBounds(t *testing.T) {
	w := newWorld(t, "head -c 400000 /dev/zero >big; head -c 2000000 /dev/zero >huge")
	for _, key := range []string{"one", "two", "three"} {
		w.save(key, "write:big")
	}
	if err := w.Save(w.line("four"), w.files("rm:huge"), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	if got := w.commands(); got != "three two" {
		t.Errorf("kept %q", got)
	}
	w.MaxAge = time.Nanosecond
	w.sh("rm " + filepath.Join(w.Dir, usageName)) // a sweep is due
	w.save("five", "write:big")
	if got := w.sh("ls " + w.Dir); got != w.line("five").ID()+"\n"+usageName {
		t.Errorf("the store holds %q", got)
	}
}

func TestUndoChangesNothingThatItCannotSave(t *testing.T) {
	w := newWorld(t, "echo a >a")
	w.save("line", "write:a")
	w.sh("head -c 2000000 /dev/zero >a")
	e, _ := w.entry(w.line("line").ID())
	if _, err := w.Restore(e, e.Items); !errors.Is(err, ErrTooLarge) || w.sh("wc -c <a") != "2000000" {
		t.Errorf("got %v", err)
	}
}

func TestStoreIsPrivate(t *testing.T) {
	w := newWorld(t, "echo a >a")
	w.save("line", "write:a")
	if got := w.sh("find " + w.Dir + " -perm -004 -o -perm -040"); got != "" {
		t.Errorf("others can read %s", got)
	}
}

// A kill can leave the index cut at any byte.
func TestIndexCutShort(t *testing.T) {
	w := newWorld(t, "echo a >a; echo b >b")
	w.save("line", "write:a")
	path := filepath.Join(w.Dir, w.line("line").ID(), indexName)
	index, _ := os.ReadFile(path)
	for size := range len(index) {
		if err := os.WriteFile(path, index[:size], 0); err != nil {
			t.Fatal(err)
		}
		w.save("line", "write:a", "write:b")
		if e, err := w.entry(w.line("line").ID()); err != nil || len(e.Items) != 2 || e.Command != "line" {
			t.Fatalf("cut at %d: %+v, %v", size, e, err)
		}
	}
}

func TestNewerEntriesAreLeftAlone(t *testing.T) {
	w := newWorld(t, "echo a >a")
	w.sh("mkdir -p " + w.Dir + `/new; echo '{"v":2,"item":7}' >` + w.Dir + "/new/index")
	w.save("line", "write:a")
	if w.commands() != "line" || vacant(w.Dir+"/new/index") {
		t.Error("the entry was listed or swept")
	}
}

func TestConcurrentSaves(t *testing.T) {
	w := newWorld(t, "for i in $(seq 64); do echo $i >$i; done")
	before := w.snapshot()
	var group sync.WaitGroup
	for i := range 64 {
		group.Go(func() {
			if err := w.Save(w.line(fmt.Sprint(i%2)), w.files(fmt.Sprint("rm:", i+1)), nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	w.sh("rm *")
	w.restore(w.line("0").ID())
	w.restore(w.line("1").ID())
	w.expect(before)
}

func TestRefsOutliveGarbageCollection(t *testing.T) {
	const repository = `git init -qb main; echo a >a; git add a; git commit -qm first
git switch -qc wip; echo w >w; git add w; git commit -qm wip; git branch twin; git switch -q main
echo b >b; git add b; git commit -qm second; echo old >a; git stash -q; echo new >a; git stash -q`
	const state = "git for-each-ref refs/heads; git stash list --format=%H | sort; git status --short; git fsck --no-dangling; ls"
	for script, names := range map[string][]string{
		"git branch -D wip twin":    {"refs/heads/wip", "refs/heads/twin"},
		"git branch -f wip main":    {"refs/heads/wip"},
		"git stash drop stash@{1}":  {"refs/stash@{1}"},
		"git stash clear":           {"refs/stash@{0}", "refs/stash@{1}"},
		"git reset -q --hard HEAD~": {"refs/heads/main"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			w := newWorld(t, repository)
			before := w.sh(state)
			var refs []Ref
			for _, name := range names {
				refs = append(refs, Ref{w.work, strings.Split(name, "@")[0], w.sh("git rev-parse " + name)})
			}
			if err := w.Save(w.line("line"), nil, refs); err != nil {
				t.Fatal(err)
			}
			w.sh(script + "; git reflog expire --expire=now HEAD main; git gc -q --prune=now")
			w.restore(w.line("line").ID())
			if after := w.sh(state); after != before {
				t.Errorf("got\n%s\nwant\n%s", after, before)
			}
		})
	}
}

func TestCommittedFilesReturnWithTheirFolder(t *testing.T) {
	w := newWorld(t, "git init -q; mkdir -p d/e; echo a >d/e/a; echo b >b; git add .; git commit -qm first; echo new >d/new")
	w.save("line", "rm:d/new")
	w.sh("rm -r b d")
	w.restore(w.line("line").ID())
	if got := w.sh("git status --short"); got != "D b\n?? d/new" {
		t.Errorf("got %q", got)
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\"\\\n\xff\u2028")
	f.Fuzz(func(t *testing.T, name string) {
		s := Store{Dir: t.TempDir()}
		if err := appendRecords(s.Dir, record{Item: &Item{Path: Text(name)}}); err != nil {
			t.Fatal(err)
		}
		if e, err := s.entry("."); err != nil || e.Items[0].Path != Text(name) {
			t.Errorf("got %+v, %v", e, err)
		}
	})
}
