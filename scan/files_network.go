package scan

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
)

// networkTool covers the programs that move files between machines.
func networkTool(name string) (Grammar, func(*use)) {
	switch name {
	case "curl":
		const values = curlData + ` -o --output --output-dir -T --upload-file -D --dump-header -c --cookie-jar -b --cookie
			-H --header -X --request -u --user -A --user-agent -e --referer -E --cert --key --cacert -K --config --url
			-m --max-time -w --write-out -x --proxy -r --range -C -z --retry --connect-timeout --netrc-file`
		return Grammar{Values: values, Flags: "--head --netrc --cert-status --form-escape"}, (*use).curl
	case "wget":
		const values = `-O --output-document -o --output-file -P --directory-prefix --post-file --body-file --post-data
			-i --input-file -t -T -U -e --header`
		return Grammar{Values: values}, (*use).wget
	case "http", "https", "xh":
		return Grammar{Values: "-o --output -a --auth --cert --cert-key"}, (*use).httpie
	case "scp":
		return Grammar{Values: "-i -o -F -P -J -l -c -S"}, (*use).scp
	case "rsync":
		const values = `-e --rsh --exclude --include --exclude-from --include-from -f --filter --files-from --chmod
			--chown --backup-dir --link-dest --log-file --password-file --rsync-path --port --timeout --bwlimit -T`
		return Grammar{Values: values, Flags: "--del --delete --backup"}, (*use).rsync
	}
	return Grammar{}, nil
}

const curlData = "-d --data --data-ascii --data-binary --data-urlencode --data-raw --json -F --form --url-query"

// Uploads lists the words that the command would send as data, apart from how it logs in.
func (c *Command) Uploads() []string {
	switch grammar, _ := networkTool(c.Tool()); c.Tool() {
	case "curl", "wget", "http", "https", "xh":
		args := grammar.Parse(c.Argv[1:])
		return append(args.Values(curlData+" --post-data"), args.Operands...)
	}
	return nil
}

// SendsInput reports whether the command passes its standard input to another machine.
func (c *Command) SendsInput() bool {
	const senders Words = "nc ncat netcat socat telnet ssh mail mailx sendmail mutt http https xh pastebinit wgetpaste"
	switch c.Tool() {
	case "curl", "wget":
		return slices.ContainsFunc(c.Argv, func(word string) bool {
			return word == "-T-" || strings.HasSuffix(word, "@-") || strings.HasSuffix(word, "<-") || strings.HasSuffix(word, "/dev/stdin")
		}) || slices.Contains(c.Argv, "-") && (slices.Contains(c.Argv, "-T") || slices.Contains(c.Argv, "--upload-file"))
	case "gh":
		return slices.Contains(c.Argv, "gist")
	}
	return senders.Has(c.Tool())
}

// Downloads reports whether the command fetches something from a network address.
func (c *Command) Downloads() bool {
	return Words("curl wget wget2 fetch http https xh aria2c lynx nc ncat").Has(c.Tool())
}

func (u *use) curl() {
	for _, option := range u.Options {
		if !u.grammar.among(curlData+" -H --header", option.Name) || option.Name == "--data-raw" {
			continue
		}
		// A file is @FILE, NAME@FILE, NAME=@FILE or NAME=<FILE, and a form's may have ;type=… after it.
		if i := strings.IndexAny(option.Value, "@<"); i >= 0 {
			file, _, _ := strings.Cut(option.Value[i+1:], ";")
			u.add(Send, file)
		}
	}
	u.add(Send, u.Values("-T --upload-file")...)
	outputs := u.Values("-o --output")
	for _, url := range append(u.Values("--url"), u.Operands...) {
		if file, ok := strings.CutPrefix(url, "file://"); ok {
			u.add(Read, file)
		}
		if u.Has("-O --remote-name --remote-name-all") {
			outputs = append(outputs, remoteName(url))
		}
	}
	for _, output := range outputs {
		if folder := u.Value("--output-dir"); folder != "" {
			output = folder + "/" + output
		}
		u.add(Overwrite, output)
	}
	u.add(Overwrite, u.Values("-D --dump-header -c --cookie-jar")...)
}

func remoteName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return path.Base(url)
}

func (u *use) wget() {
	u.add(Send, u.Values("--post-file --body-file -i --input-file")...)
	u.add(Overwrite, u.Values("-O --output-document -o --output-file")...)
	if !u.Has("-O --output-document --spider") {
		for _, url := range u.Operands { // it picks a new name rather than overwrite
			if file := cmp.Or(u.Value("-P --directory-prefix"), ".") + "/" + remoteName(url); !exists(u.Abs(file)) {
				u.add(Overwrite, file)
			}
		}
	}
}

func (u *use) httpie() {
	for _, item := range u.Operands {
		if _, file, ok := strings.Cut(item, "@"); ok {
			u.add(Send, file)
		}
	}
	u.add(Overwrite, u.Value("-o --output"))
}

const rsyncTrials = "-n --dry-run --list-only"

// isRemote reports whether an operand of scp or rsync is on another machine.
func isRemote(operand string) bool {
	host, _, found := strings.Cut(operand, ":")
	return found && !strings.Contains(host, "/")
}

// endpoints returns the sources and the target of scp or rsync. If the target
// is remote it adds what is sent, and returns no source.
func (u *use) endpoints() (sources []string, target string) {
	if len(u.Operands) < 2 {
		return nil, ""
	}
	sources, target = u.Operands[:len(u.Operands)-1], u.Operands[len(u.Operands)-1]
	if isRemote(target) {
		u.addTrees(Send, slices.DeleteFunc(slices.Clone(sources), isRemote)...)
		return nil, ""
	}
	return sources, u.Abs(target)
}

// RemoteTargets lists the files that scp or rsync may write on another machine, whose home is Unknown.
func (c *Command) RemoteTargets() (files []string) {
	if c.Tool() != "scp" && c.Tool() != "rsync" {
		return nil
	}
	grammar, _ := networkTool(c.Tool())
	args := grammar.Parse(c.Argv[1:])
	last := len(args.Operands) - 1
	if last < 1 || !isRemote(args.Operands[last]) || args.Has(rsyncTrials) {
		return nil
	}
	_, target, _ := strings.Cut(args.Operands[last], ":")
	if !path.IsAbs(target) {
		target = path.Join(Unknown, strings.TrimPrefix(target, "~"))
	}
	files = append(files, target)
	for _, source := range args.Operands[:last] { // the target may be a folder
		files = append(files, path.Join(target, path.Base(source)))
	}
	return files
}

// source is where scp or rsync reads. A remote file keeps only its name.
func (u *use) source(operand string) string {
	if isRemote(operand) {
		_, file, _ := strings.Cut(operand, ":")
		return Unknown + "/" + file
	}
	return u.Abs(operand)
}

func (u *use) scp() {
	sources, target := u.endpoints()
	for _, operand := range sources {
		e := Effect{Op: Copy, Path: u.source(operand), To: target}
		if isFolder(target) {
			e.To += "/" + path.Base(e.Path)
		}
		u.copyTree(e, func(Effect) bool { return false })
	}
}

func (u *use) rsync() {
	if u.Has(rsyncTrials) {
		return
	}
	sources, target := u.endpoints()
	excluded := func(file string) bool {
		return slices.ContainsFunc(u.Values("--exclude"), func(pattern string) bool {
			below := strings.TrimPrefix(file, target)
			return slices.ContainsFunc(strings.Split(below, "/"), func(name string) bool {
				matched, _ := path.Match(strings.Trim(pattern, "/"), name)
				return matched
			})
		})
	}
	for _, operand := range sources {
		e := Effect{Op: Copy, Path: u.source(operand), To: target}
		if !strings.HasSuffix(operand, "/") && (isFolder(target) || isFolder(e.Path)) {
			e.To += "/" + path.Base(e.Path)
		}
		if !Known(e.Path) && isFolder(e.To) {
			e.To += "/" + Unknown
		}
		u.copyTree(e, func(e Effect) bool { return excluded(e.To) || u.Has("--ignore-existing") && exists(e.To) })
		if u.Has("--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded") {
			u.deleteExtra(e.Path, strings.TrimSuffix(e.To, "/"+Unknown), excluded)
		}
		if u.Has("--remove-source-files") && Known(e.Path) {
			u.effects = append(u.effects, Effect{Op: Move, Path: e.Path, To: e.To + "/" + Unknown})
		}
	}
}

// deleteExtra adds what is in the target folder and not in the source.
func (u *use) deleteExtra(source, target string, excluded func(string) bool) {
	entries, _ := os.ReadDir(target) // what cannot be read is not deleted
	for _, entry := range entries {
		from, to := source+"/"+entry.Name(), target+"/"+entry.Name()
		switch {
		case excluded(to) && !u.Has("--delete-excluded"):
		case !exists(from):
			u.effects = append(u.effects, Effect{Op: Delete, Path: to, Recursive: true, Found: true})
		case entry.IsDir():
			u.deleteExtra(from, to, excluded)
		}
	}
}
