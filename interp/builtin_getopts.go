package interp

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func init() { define("getopts", getopts) }

// getoptsState is the place within a cluster such as -abc. Assigning to OPTIND clears it.
type getoptsState struct{ offset int }

func getopts(sh *Shell, args []string) int {
	if args = skipDashes(args); len(args) < 2 {
		return sh.usage("getopts optstring name [arg ...]")
	}
	spec, silent := strings.CutPrefix(args[0], ":")
	name, words := args[1], args[2:]
	if len(words) == 0 {
		words = sh.params
	}
	index, _ := strconv.Atoi(sh.value("OPTIND"))
	index = min(max(index, 1), len(words)+1)
	offset := sh.getopts.offset
	finish := func(result string, status int, argument ...string) int {
		sh.set("OPTIND", strconv.Itoa(index))
		sh.getopts.offset = offset
		if len(argument) > 0 {
			sh.set("OPTARG", argument[0])
		} else {
			sh.unsetVariable(reference{name: "OPTARG"})
		}
		if !syntax.ValidName(name) {
			return sh.invalidName(name)
		}
		return max(statusOf(sh.set(name, result)), status)
	}
	if offset == 0 || index > len(words) || offset >= len(words[index-1]) {
		if offset = 0; index > len(words) || len(words[index-1]) < 2 || words[index-1][0] != '-' {
			return finish("?", 1)
		}
		if words[index-1] == "--" {
			index++
			return finish("?", 1)
		}
		offset = 1
	}
	letter, rest := words[index-1][offset:offset+1], words[index-1][offset+1:]
	if offset++; rest == "" {
		index, offset = index+1, 0
	}
	complain := func(result, problem string) int {
		if silent {
			return finish(result, 0, letter)
		}
		if sh.value("OPTERR") != "0" {
			sh.printError(sh.name + ": " + problem + " -- " + letter + "\n")
		}
		return finish("?", 0)
	}
	switch {
	case letter == ":" || !strings.Contains(spec, letter):
		return complain("?", "illegal option")
	case !strings.Contains(spec, letter+":"):
		return finish(letter, 0)
	case rest != "":
		index, offset = index+1, 0
		return finish(letter, 0, rest)
	case index > len(words):
		return complain(":", "option requires an argument")
	}
	index++
	return finish(letter, 0, words[index-2])
}
