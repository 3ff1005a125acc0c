package scan

import (
	"slices"
	"strings"
)

// textTool covers the programs that print files or edit them in place.
func textTool(name string) (Grammar, func(*use)) {
	const printers Words = `cat tac nl less more most bat batcat head tail od xxd hexdump hd strings base64 base32 basenc
		rev cut paste fold fmt pr column expand unexpand tr diff sdiff comm join zcat zless bzcat xzcat`
	switch name {
	case "sed":
		return Grammar{Values: "-e --expression -f --file -l --line-length", Attached: "-i"}, (*use).sed
	case "awk", "mawk", "nawk":
		return Grammar{Values: "-F -v -f --file -i --include -e --source", Ordered: true}, (*use).awk
	case "perl":
		return perlGrammar, (*use).oneLiner
	case "ruby":
		return rubyGrammar, (*use).oneLiner
	case "grep", "egrep", "fgrep", "zgrep", "ugrep", "rg", "ag", "ack":
		const values = `-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C --context
			--include --exclude --exclude-dir --exclude-from -g --glob --iglob -t --type --ignore --ignore-file`
		return Grammar{Values: values, Flags: "--files --count"}, (*use).grep
	case "jq", "yq":
		return Grammar{Values: "--indent -o --output-format -p"}, (*use).query
	case "sort", "shuf", "iconv":
		return Grammar{Values: "-o --output -k --key -t -S -T --from-code --to-code"}, func(u *use) {
			u.filter(u.Operands, u.Value("-o --output"))
		}
	case "uniq":
		return Grammar{Values: "-f -s -w"}, func(u *use) { u.filter([]string{u.Operand(0)}, u.Operand(1)) }
	case "dos2unix", "unix2dos", "ed", "ex", "vi", "vim", "nvim", "nano":
		return Grammar{Values: "-c -u -S --cmd"}, func(u *use) {
			u.add(Overwrite, slices.DeleteFunc(u.Operands, func(word string) bool { return strings.HasPrefix(word, "+") })...)
		}
	case "sd":
		return Grammar{Values: "-f --flags -n"}, func(u *use) { u.edit(!u.Has("-p --preview"), u.operandsFrom(2)) }
	case "patch":
		return Grammar{Values: "-i --input -o --output -p --strip -d --directory -r -F -B -z"}, func(u *use) {
			if !u.Has("--dry-run -o --output -d --directory") {
				u.add(Overwrite, u.Operand(0))
			}
		}
	}
	if printers.Has(name) {
		return Grammar{}, func(u *use) { u.add(Read, u.Operands...) }
	}
	return Grammar{}, nil
}

// edit adds a tool that prints files, or with an option changes them.
func (u *use) edit(inPlace bool, files []string) {
	if !inPlace {
		u.add(Read, files...)
		return
	}
	u.add(Overwrite, files...)
	for i := range u.effects {
		u.effects[i].Edits = true
	}
}

// afterProgram returns the operands but for the first, which is the tool's
// program unless one of these options gave that.
func (u *use) afterProgram(options string) []string {
	if u.Has(options) {
		return u.Operands
	}
	return u.operandsFrom(1)
}

func (u *use) sed() {
	if len(u.Operands) > 0 && u.Operands[0] == "" && u.Has("-i") { // BSD's -i ''
		u.Operands = u.Operands[1:]
	}
	u.edit(u.Has("-i --in-place"), u.afterProgram("-e --expression -f --file"))
}

func (u *use) awk() {
	u.edit(slices.Contains(u.Values("-i --include"), "inplace"), u.afterProgram("-f --file -e --source"))
}

func (u *use) oneLiner() {
	if u.Has("-i -p -n") {
		u.edit(u.Has("-i"), u.afterProgram("-e -E"))
	}
}

func (u *use) grep() {
	files := u.afterProgram("-e --regexp -f --file")
	switch {
	case u.Has("-q --quiet --silent -l --files-with-matches --files-without-match -c --count --files"):
	case !u.Has("-r -R --recursive --dereference-recursive") && u.Tool() != "rg" && u.Tool() != "ag":
		u.add(Read, files...)
	case len(files) == 0:
		u.addTrees(Read, ".")
	default:
		u.addTrees(Read, files...)
	}
}

func (u *use) query() {
	u.edit(u.Has("-i --inplace --in-place"), u.operandsFrom(1))
}
