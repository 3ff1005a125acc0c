package scan

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// archiveTool covers the programs that pack and unpack files.
func archiveTool(name string) (Grammar, func(*use)) {
	switch name {
	case "tar":
		return tarGrammar, (*use).tar
	case "unzip":
		return Grammar{Values: "-d -P -x"}, (*use).unzip
	case "zip":
		return Grammar{Values: "-P -b -n -t", Last: "-x -i"}, (*use).zip
	case "gzip", "bzip2", "xz", "zstd":
		return Grammar{Values: "-S --suffix -o -T"}, (*use).compress
	}
	return Grammar{}, nil
}

var tarGrammar = Grammar{
	Values: `-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --transform
		-I --use-compress-program -b --owner --group --mode --mtime`,
	Flags: "--list", Abbreviations: true,
}

func (u *use) tar() {
	if words := u.Argv[1:]; len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		// In the old style, "czf FILE", each letter's value comes in turn.
		var spelled []string
		letters, rest := words[0], words[1:]
		for _, letter := range letters {
			spelled = append(spelled, "-"+string(letter))
			if listed(tarGrammar.Values, "-"+string(letter)) && len(rest) > 0 {
				spelled, rest = append(spelled, rest[0]), rest[1:]
			}
		}
		u.Args = tarGrammar.Parse(append(spelled, rest...))
	}
	archive, base := u.Value("-f --file"), u.With()
	base.Dir = u.Abs(cmp.Or(u.Value("-C --directory"), "."))
	switch {
	case u.Has("-c --create -r --append -u --update"):
		var members []string
		for _, operand := range u.Operands {
			members = append(members, base.Abs(operand))
		}
		if archive == "" || archive == "-" {
			u.addTrees(Read, members...)
		} else {
			u.addTrees(Pack, members...)
		}
		if u.Has("-c --create") {
			u.add(Overwrite, archive)
		}
		if u.Has("--remove-files") {
			u.addTrees(Delete, members...)
		}
	case u.Has("-x --extract --get") && !u.Has("-O --to-stdout -k --keep-old-files --skip-old-files"):
		strip, _ := strconv.Atoi(u.Value("--strip-components"))
		if archive == "" || archive == "-" {
			archive = cmp.Or(append(slices.Clip(u.Reads), Unknown)...)
		}
		u.extract(tarMembers(u.Abs(archive)), u.Operands, strip, base.Dir)
	}
}

func (u *use) unzip() {
	if u.Has("-l -t -p -c -v -Z -n") || len(u.Operands) == 0 {
		return
	}
	var members []string
	if archive, err := zip.OpenReader(u.Abs(u.Operands[0])); err == nil && u.Has("-o") {
		for _, f := range archive.File {
			members = append(members, f.Name)
		}
		archive.Close()
	}
	u.extract(members, u.Operands[1:], 0, u.Abs(cmp.Or(u.Value("-d"), ".")))
}

// extract adds the members that unpacking would write in a folder. With none
// known, it says that something is written there.
func (u *use) extract(members, wanted []string, strip int, folder string) {
	if len(members) == 0 {
		u.add(Replace, folder+"/"+Unknown)
	}
	for _, name := range members {
		chosen := len(wanted) == 0 || slices.ContainsFunc(wanted, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched || strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+"/")
		})
		parts := strings.Split(name, "/")
		if chosen && strip >= 0 && strip < len(parts) && !strings.HasSuffix(name, "/") {
			to := folder + path.Clean("/"+strings.Join(parts[strip:], "/"))
			u.effects = append(u.effects, Effect{Op: Copy, Path: Unknown + "/" + name, To: to, Found: true})
		}
	}
}

// Listing an archive costs about as much as unpacking it, so larger ones are not listed.
const maxListedArchive = 32 << 20

// tarMembers lists a plain, gzip or bzip2 archive as far as it can be read.
func tarMembers(file string) (names []string) {
	f, err := openScript(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	buffered := bufio.NewReader(io.LimitReader(f, maxListedArchive))
	var r io.Reader = buffered
	switch magic, _ := buffered.Peek(2); string(magic) {
	case "\x1f\x8b":
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil
		}
	case "BZ":
		r = bzip2.NewReader(buffered)
	}
	for archive := tar.NewReader(io.LimitReader(r, 8*maxListedArchive)); ; {
		header, err := archive.Next()
		if err != nil {
			return names
		}
		if header.Typeflag != tar.TypeDir {
			names = append(names, header.Name)
		}
	}
}

func (u *use) zip() {
	members := u.operandsFrom(1)
	if i := slices.IndexFunc(u.Argv, Words("-x -i").Has); i > 0 { // patterns follow
		members = members[:max(len(members)-(len(u.Argv)-i-1), 0)]
	}
	u.addTrees(Pack, members...)
	if u.Has("-m --move") {
		u.addTrees(Delete, members...)
	}
}

// compress treats compressing a file in place as giving it another name.
func (u *use) compress() {
	switch {
	case u.Has("-c --stdout"):
		u.add(Read, u.Operands...)
	case u.Has("-d --decompress -l --list -t --test -k --keep") || u.Tool() == "zstd":
		u.add(Pack, u.Operands...)
	default:
		for _, file := range u.Operands {
			if info, err := os.Lstat(u.Abs(file)); err == nil && (!info.IsDir() || u.Has("-r --recursive")) {
				u.effects = append(u.effects, Effect{Op: Move, Path: u.Abs(file), To: u.Abs(file) + "." + u.Tool()})
			}
		}
	}
}
