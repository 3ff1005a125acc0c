package interp

import (
	"cmp"
	"errors"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
)

func (sh *Shell) runStartupFiles(inv *invocation) {
	load := func(name string) bool {
		text, err := sh.readScript(name)
		if err == nil && sh.flow == flowOn {
			sh.runFile(FrameStartup, name, text)
		} else if err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
			sh.warn("%s: %s", name, describe(err))
		}
		return err == nil
	}
	loadNamedBy := func(variable string) {
		if name := sh.value(variable); name != "" && !sh.is(optPrivileged) {
			load(sh.text(lowerer{}.parts(parse.Document(name), document)))
		}
	}
	options := sh.options
	sh.options[optErrexit], sh.options[optNounset] = false, false
	if sh.is(optLoginShell) && !inv.noProfile {
		load("/etc/profile")
		home := sh.home("")
		_ = !inv.isSh() && (load(home+"/.bash_profile") || load(home+"/.bash_login")) || load(home+"/.profile")
	}
	switch {
	case sh.is(optPosix):
		if sh.proc.interactive {
			loadNamedBy("ENV")
		}
	case !sh.proc.interactive:
		loadNamedBy("BASH_ENV")
	case !sh.is(optLoginShell) && !inv.noRC:
		load("/etc/bash.bashrc")
		load(cmp.Or(inv.rcFile, sh.home("")+"/.bashrc"))
	}
	sh.options[optErrexit] = sh.options[optErrexit] || options[optErrexit]
	sh.options[optNounset] = sh.options[optNounset] || options[optNounset]
	if sh.flow == flowOn {
		sh.status = 0
	}
}
