package interp

import "strings"

// An option is one of set's or shopt's.
type option uint8

// The options that change what gshell does. The others are only remembered.
const (
	optAllexport option = iota
	optBraceexpand
	optEmacs
	optErrexit
	optErrtrace
	optFunctrace
	optHashall
	optHistexpand
	optHistory
	optIgnoreeof
	optKeyword
	optMonitor
	optNoclobber
	optNoexec
	optNoglob
	optNotify
	optNounset
	optOnecmd
	optPhysical
	optPipefail
	optPosix
	optPrivileged
	optVerbose
	optVi
	optXtrace
	optNolog
	optComments

	optAutocd
	optCdableVars
	optCheckhash
	optDotglob
	optExecfail
	optExpandAliases
	optExtdebug
	optExtglob
	optFailglob
	optGlobskipdots
	optGlobstar
	optHuponexit
	optInheritErrexit
	optLastpipe
	optLocalvarInherit
	optLoginShell
	optNocaseglob
	optNocasematch
	optNullglob
	optPatsubReplacement
	optPromptvars
	optShiftVerbose
	optSourcepath
	optXpgEcho
	optInert // the first of those that have no effect
)

type optionName struct {
	name   string
	option option
	letter byte
	on     bool // by default
}

// The tables are in the order in which bash lists them.
var setOptions = []optionName{
	{"allexport", optAllexport, 'a', false}, {"braceexpand", optBraceexpand, 'B', true}, {"emacs", optEmacs, 0, false},
	{"errexit", optErrexit, 'e', false}, {"errtrace", optErrtrace, 'E', false}, {"functrace", optFunctrace, 'T', false},
	{"hashall", optHashall, 'h', true}, {"histexpand", optHistexpand, 'H', false}, {"history", optHistory, 0, false},
	{"ignoreeof", optIgnoreeof, 0, false}, {"interactive-comments", optComments, 0, true}, {"keyword", optKeyword, 'k', false},
	{"monitor", optMonitor, 'm', false}, {"noclobber", optNoclobber, 'C', false}, {"noexec", optNoexec, 'n', false},
	{"noglob", optNoglob, 'f', false}, {"nolog", optNolog, 0, false}, {"notify", optNotify, 'b', false},
	{"nounset", optNounset, 'u', false}, {"onecmd", optOnecmd, 't', false}, {"physical", optPhysical, 'P', false},
	{"pipefail", optPipefail, 0, false}, {"posix", optPosix, 0, false}, {"privileged", optPrivileged, 'p', false},
	{"verbose", optVerbose, 'v', false}, {"vi", optVi, 0, false}, {"xtrace", optXtrace, 'x', false},
}

var shoptOptions = []optionName{
	{"autocd", optAutocd, 0, false}, {"assoc_expand_once", optInert, 0, false}, {"cdable_vars", optCdableVars, 0, false},
	{"cdspell", optInert + 1, 0, false}, {"checkhash", optCheckhash, 0, false}, {"checkjobs", optInert + 2, 0, false},
	{"checkwinsize", optInert + 3, 0, true}, {"cmdhist", optInert + 4, 0, true}, {"compat31", optInert + 5, 0, false},
	{"compat32", optInert + 6, 0, false}, {"compat40", optInert + 7, 0, false}, {"compat41", optInert + 8, 0, false},
	{"compat42", optInert + 9, 0, false}, {"compat43", optInert + 10, 0, false}, {"compat44", optInert + 11, 0, false},
	{"complete_fullquote", optInert + 12, 0, true}, {"direxpand", optInert + 13, 0, false}, {"dirspell", optInert + 14, 0, false},
	{"dotglob", optDotglob, 0, false}, {"execfail", optExecfail, 0, false}, {"expand_aliases", optExpandAliases, 0, false},
	{"extdebug", optExtdebug, 0, false}, {"extglob", optExtglob, 0, false}, {"extquote", optInert + 15, 0, true},
	{"failglob", optFailglob, 0, false}, {"force_fignore", optInert + 16, 0, true}, {"globasciiranges", optInert + 17, 0, true},
	{"globskipdots", optGlobskipdots, 0, true}, {"globstar", optGlobstar, 0, false}, {"gnu_errfmt", optInert + 18, 0, false},
	{"histappend", optInert + 19, 0, false}, {"histreedit", optInert + 20, 0, false}, {"histverify", optInert + 21, 0, false},
	{"hostcomplete", optInert + 22, 0, true}, {"huponexit", optHuponexit, 0, false}, {"inherit_errexit", optInheritErrexit, 0, false},
	{"interactive_comments", optComments, 0, true}, {"lastpipe", optLastpipe, 0, false}, {"lithist", optInert + 23, 0, false},
	{"localvar_inherit", optLocalvarInherit, 0, false}, {"localvar_unset", optInert + 24, 0, false}, {"login_shell", optLoginShell, 0, false},
	{"mailwarn", optInert + 25, 0, false}, {"no_empty_cmd_completion", optInert + 26, 0, false}, {"nocaseglob", optNocaseglob, 0, false},
	{"nocasematch", optNocasematch, 0, false}, {"noexpand_translation", optInert + 27, 0, false}, {"nullglob", optNullglob, 0, false},
	{"patsub_replacement", optPatsubReplacement, 0, true}, {"progcomp", optInert + 28, 0, true}, {"progcomp_alias", optInert + 29, 0, false},
	{"promptvars", optPromptvars, 0, true}, {"restricted_shell", optInert + 30, 0, false}, {"shift_verbose", optShiftVerbose, 0, false},
	{"sourcepath", optSourcepath, 0, true}, {"varredir_close", optInert + 31, 0, false}, {"xpg_echo", optXpgEcho, 0, false},
}

type options [optInert + 32]bool

func defaultOptions() (o options) {
	for _, table := range [][]optionName{setOptions, shoptOptions} {
		for _, n := range table {
			o[n.option] = n.on
		}
	}
	return o
}

func (sh *Shell) is(o option) bool { return sh.options[o] }

func (o *options) set(which option, on bool) {
	o[which] = on
	switch {
	case on && which == optVi:
		o[optEmacs] = false
	case on && which == optEmacs:
		o[optVi] = false
	case which == optExtdebug:
		o[optFunctrace], o[optErrtrace] = on, on
	case which == optPosix:
		o[optExpandAliases], o[optInheritErrexit] = on, on || o[optInheritErrexit]
	}
}

// restoreSet takes set's options, but not shopt's, from saved.
func (o *options) restoreSet(saved options) { copy(o[:optAutocd], saved[:]) }

func (o *options) enabled(table []optionName) string {
	var names []string
	for _, n := range table {
		if o[n.option] {
			names = append(names, n.name)
		}
	}
	return strings.Join(names, ":")
}

func optionNamed(table []optionName, name string) (option, bool) {
	for _, n := range table {
		if n.name == name {
			return n.option, true
		}
	}
	return 0, false
}

func optionLettered(letter byte) (option, bool) {
	for _, n := range setOptions {
		if n.letter == letter && letter != 0 {
			return n.option, true
		}
	}
	return 0, false
}

// optionLetters is $-.
func (sh *Shell) optionLetters() string {
	var letters []byte
	for _, letter := range []byte("abefhikmnptuvxBCEHPT") {
		if o, ok := optionLettered(letter); ok && sh.is(o) || letter == 'i' && sh.proc.interactive {
			letters = append(letters, letter)
		}
	}
	if sh.proc.mode != 0 {
		letters = append(letters, sh.proc.mode)
	}
	return string(letters)
}
