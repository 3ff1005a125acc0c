package interp

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// An invocation is bash's command line.
type invocation struct {
	name        string // argv[0]
	operands    []string
	options     options
	command     bool // -c
	stdin       bool // -s
	interactive bool
	noRC        bool
	noProfile   bool
	noEditing   bool
	rcFile      string
	human       bool
	version     bool
	help        bool
}

func (inv *invocation) baseName() string { return strings.TrimPrefix(filepath.Base(inv.name), "-") }

func (inv *invocation) isSh() bool { return inv.baseName() == "sh" || inv.baseName() == "dash" }

var errRestricted = errors.New("gshell does not support restricted mode")

func parseInvocation(args []string) (*invocation, error) {
	inv := &invocation{name: args[0], options: defaultOptions()}
	inv.options[optLoginShell] = strings.HasPrefix(inv.name, "-")
	if inv.baseName() == "rbash" {
		return nil, errRestricted
	}
	args = args[1:]
	value := func(option string) (string, error) {
		if len(args) == 0 {
			return "", fmt.Errorf("%s: option requires an argument", option)
		}
		v := args[0]
		args = args[1:]
		return v, nil
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		word := args[0]
		if args = args[1:]; word == "-" || word == "--" {
			break
		}
		apply := inv.letters
		if strings.HasPrefix(word, "--") {
			apply = inv.long
		}
		if err := apply(word, value); err != nil {
			return nil, err
		}
	}
	if inv.operands = args; inv.command && len(args) == 0 {
		return nil, errors.New("-c: option requires an argument")
	}
	inv.stdin = !inv.command && (inv.stdin || len(args) == 0)
	return inv, nil
}

func (inv *invocation) long(word string, value func(string) (string, error)) (err error) {
	switch word {
	case "--login":
		inv.options[optLoginShell] = true
	case "--norc":
		inv.noRC = true
	case "--noprofile":
		inv.noProfile = true
	case "--noediting":
		inv.noEditing = true
	case "--rcfile", "--init-file":
		inv.rcFile, err = value(word[2:])
	case "--posix":
		inv.options.set(optPosix, true)
	case "--verbose":
		inv.options[optVerbose] = true
	case "--version":
		inv.version = true
	case "--help":
		inv.help = true
	case "--human":
		inv.human = true
	case "--restricted":
		return errRestricted
	default:
		return fmt.Errorf("%s: invalid option", word)
	}
	return err
}

func (inv *invocation) letters(word string, value func(string) (string, error)) error {
	on := word[0] == '-'
	for _, letter := range []byte(word[1:]) {
		o, known := optionLettered(letter)
		switch letter {
		case 'c':
			inv.command = true
		case 's':
			inv.stdin = true
		case 'i':
			inv.interactive = on
		case 'l':
			inv.options[optLoginShell] = true
		case 'r':
			return errRestricted
		case 'o', 'O':
			name, err := value(word[:1] + string(letter))
			if err != nil {
				return err
			}
			table, kind := setOptions, "option"
			if letter == 'O' {
				table, kind = shoptOptions, "shell option"
			}
			if o, known = optionNamed(table, name); !known {
				return fmt.Errorf("%s: invalid %s name", name, kind)
			}
		default:
			if !known {
				return fmt.Errorf("%s%c: invalid option%s", word[:1], letter, encodingHint(word))
			}
		}
		if known && on && o == optKeyword {
			return errKeyword
		}
		if known {
			inv.options.set(o, on)
		}
	}
	return nil
}
