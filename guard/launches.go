package guard

import (
	"slices"
	"strings"

	"gshell/scan"
)

// launch judges a command or a text that c starts.
func (j *judgement) launch(c *scan.Command, launch scan.Launch) {
	in := j.beside()
	in.byTool, in.remote = j.byTool || launch.ByTool, j.remote || launch.Remote
	in.batched, in.lastLook = j.batched || launch.Open, j.lastLook || launch.Remote
	if launch.Index > 0 && j.offset >= 0 {
		in.offset = j.offset + launch.Index
	}
	switch {
	case launch.Text != "":
		in.shellText(launch.Text, scan.Start{Dir: launch.Dir, Getenv: launch.Getenv, Input: launch.Input})
	case !launch.Open:
		in.command(launch.Command)
	case in.offset < 0 || !slices.Contains(j.listed, in.offset):
		in.batch(c, launch)
	}
}

// packageScript reads a script in package.json where no supervisor will see it run.
func (j *judgement) packageScript(c *scan.Command) {
	if j.action.Watched || j.remote || j.stale {
		return
	}
	texts, dir := c.PackageScripts()
	for _, text := range texts {
		in := j.beside()
		in.byTool = true
		in.shellFile(j.g.shortPath(dir+"/package.json"), text, scan.Start{Dir: dir, Getenv: c.Getenv, Glob: true})
	}
}

// batch judges a command that xargs or its like will complete, and has each batch judged as it comes.
func (j *judgement) batch(c *scan.Command, launch scan.Launch) {
	gated := j.offset > 0 && mattersPerBatch(launch.Command)
	if gated {
		j.inner, j.batches = append(j.inner, j.offset), true
	}
	if c.Tool() != "xargs" {
		j.command(launch.Command)
		return
	}
	if p, _ := launch.Program(); p.Text == scan.Unknown {
		j.fromDownloader(c, c.Stdin().Writers)
	}
	j.denyOnly = j.denyOnly || gated && (!j.inAdvance || j.action.Ahead)
	items := []string{scan.Unknown}
	if j.inAdvance {
		if input := c.Stdin(); len(input.Writers)+len(input.Files) == 0 && input.Text != "" {
			items = strings.Fields(input.Text)
		}
	}
	for _, item := range items {
		j.command(launch.Fed(item))
	}
}

// mattersPerBatch reports whether a command's verdict could depend on the files that it is given.
func mattersPerBatch(c *scan.Command) bool {
	const lookers scan.Words = `basename dirname du echo egrep fgrep file grep ls md5sum printf readlink realpath rg sha1sum
		sha256sum stat test true wc`
	return !lookers.Has(c.Tool())
}
