package guard

import (
	"slices"

	"gshell/guard/facts"
	"gshell/scan"
)

// programIsDownload raises the rule if what an interpreter would run comes straight from the network.
func (j *judgement) programIsDownload(c *scan.Command, p scan.Program) bool {
	switch {
	case p.Stdin:
		input := c.Stdin()
		return j.fromDownloader(c, input.Writers) || j.runsDownload(c, input.Text) || slices.ContainsFunc(input.Files, func(file string) bool {
			return j.programIsDownload(c, scan.Program{File: file})
		})
	case p.File != "" && j.isDownloaded(p.File):
		j.raise(c, "downloads.run", j.g.shortPath(p.File))
		return true
	}
	return j.runsDownload(c, p.Text+p.File)
}

// runsDownload raises the rule if text that is about to be run holds a downloader's output.
func (j *judgement) runsDownload(c *scan.Command, text string) bool {
	return text != "" && j.fromDownloader(c, c.Producers(text))
}

func (j *judgement) fromDownloader(c *scan.Command, writers [][]string) bool {
	for _, argv := range writers {
		writer := c.With(argv...)
		if anyLayer(writer, (*scan.Command).Downloads) {
			j.raise(c, "downloads.run", "what "+writer.Name()+" fetches")
			return true
		}
	}
	return false
}

// anyLayer reports whether a command, or one that it wraps, has a property.
func anyLayer(c *scan.Command, has func(*scan.Command) bool) bool {
	return has(c) || slices.ContainsFunc(c.Launches(), func(l scan.Launch) bool { return !l.Remote && anyLayer(l.Command, has) })
}

func (j *judgement) noteDownloads(c *scan.Command, effects []scan.Effect) {
	for _, e := range effects {
		if e.Op == scan.Overwrite {
			j.downloads = append(j.downloads, facts.Resolve(e.Path))
		}
	}
	for _, w := range c.Writes {
		j.downloads = append(j.downloads, facts.Resolve(w.Path))
	}
}

// isDownloaded reports whether this very line fetched a file, so that nobody has read it.
func (j *judgement) isDownloaded(path string) (found bool) {
	is := func(download string) bool { return download == facts.Resolve(path) && !facts.IsStream(download) }
	j.line.downloaded.Range(func(download, _ any) bool {
		found = is(download.(string))
		return !found
	})
	return found || slices.ContainsFunc(j.downloads, is)
}
