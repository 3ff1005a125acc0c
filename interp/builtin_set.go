package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func init() {
	define("set", set)
	define("shopt", shopt)
}

var errKeyword = errors.New("gshell does not support set -k")

func set(sh *Shell, args []string) int {
	if len(args) == 0 {
		return sh.listVariables()
	}
	changed := sh.options
	replace := false
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		word := args[0]
		args = args[1:]
		if replace = word == "--"; replace {
			break
		}
		if word == "-" {
			changed[optXtrace], changed[optVerbose] = false, false
			break
		}
		for _, letter := range []byte(word[1:]) {
			o, known := optionLettered(letter)
			switch {
			case letter == 'o' && (len(args) == 0 || args[0] == "" || args[0][0] == '-' || args[0][0] == '+'):
				sh.listOptions(setOptions, true, word[0] == '+')
				continue
			case letter == 'o':
				if o, known = optionNamed(setOptions, args[0]); !known {
					return sh.fail(2, "%s: invalid option name%s", args[0], encodingHint(args[0]))
				}
				args = args[1:]
			case !known:
				sh.fail(2, "%c%c: invalid option%s", word[0], letter, encodingHint(word))
				return sh.usage("set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]")
			}
			if o == optKeyword && word[0] == '-' {
				sh.fatal("%v", errKeyword)
				return 2
			}
			changed.set(o, word[0] == '-')
		}
	}
	if sh.options = changed; replace || len(args) > 0 {
		sh.setParams(slices.Clone(args))
	}
	return 0
}

func (sh *Shell) listOptions(table []optionName, ofSet, reusable bool) int {
	var b strings.Builder
	for _, n := range table {
		on := int(truth(sh.is(n.option)))
		switch {
		case !reusable:
			fmt.Fprintf(&b, "%-15s\t%s\n", n.name, []string{"off", "on"}[on])
		case ofSet:
			fmt.Fprintf(&b, "set %co %s\n", "+-"[on], n.name)
		default:
			fmt.Fprintf(&b, "shopt -%c %s\n", "us"[on], n.name)
		}
	}
	return sh.print(b.String())
}

func shopt(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "pqsuo")
	if !ok {
		return 2
	}
	if flags.has('s') && flags.has('u') {
		return sh.fail(1, "cannot set and unset shell options simultaneously")
	}
	table, kind := shoptOptions, "shell option"
	if flags.has('o') {
		table, kind = setOptions, "option"
	}
	changes := flags.has('s') || flags.has('u')
	status := 0
	var listed []optionName
	for _, name := range args {
		switch o, known := optionNamed(table, name); {
		case !known:
			status = sh.fail(1, "%s: invalid %s name", name, kind)
		case o == optKeyword && flags.has('s'):
			sh.fatal("%v", errKeyword)
		case changes && o != optLoginShell:
			sh.options.set(o, flags.has('s'))
		case !changes:
			listed = append(listed, optionName{name: name, option: o})
			status = max(status, statusOf(sh.is(o)))
		}
	}
	if len(args) == 0 {
		listed = slices.DeleteFunc(slices.Clone(table), func(n optionName) bool { return changes && sh.is(n.option) != flags.has('s') })
	}
	if !flags.has('q') {
		sh.listOptions(listed, flags.has('o'), flags.has('p'))
	}
	return status
}
