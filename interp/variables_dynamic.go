package interp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The release of bash that gshell behaves like.
const bashVersion = "5.2.15(1)-release"

// A dynamic variable is computed when it is read, or acts when it is assigned.
type dynamic struct {
	name     string
	attrs    attributes
	get      func(*Shell) *variable
	assigned func(sh *Shell, ref reference, value string)
}

func textVariable(text string) *variable { return &variable{set: true, text: text} }

func numberVariable[N int | int64 | uint32](n N) *variable {
	return textVariable(strconv.FormatInt(int64(n), 10))
}

func listVariable[T any](items []T, text func(T) string) *variable {
	v := &variable{attrs: attrIndexed, set: true}
	for _, item := range items {
		v.list = append(v.list, text(item))
	}
	return v
}

func identity(s string) string { return s }

func dynamics() []dynamic {
	return []dynamic{
		{name: "_", get: func(sh *Shell) *variable { return textVariable(sh.lastArgument) }},
		{name: "LINENO", get: func(sh *Shell) *variable { return numberVariable(sh.line) }},
		{name: "BASHPID", attrs: attrInteger, get: func(*Shell) *variable { return numberVariable(os.Getpid()) }},
		{name: "BASH_SUBSHELL", get: func(sh *Shell) *variable { return numberVariable(sh.level) }},
		{name: "BASH_COMMAND", get: (*Shell).currentCommand},
		{name: "BASH_ARGV0", get: func(sh *Shell) *variable { return textVariable(sh.name) },
			assigned: func(sh *Shell, _ reference, value string) { sh.name = value }},
		{name: "PIPESTATUS", attrs: attrIndexed, get: func(sh *Shell) *variable { return listVariable(sh.pipeStatus, strconv.Itoa) }},
		{name: "FUNCNAME", attrs: attrIndexed, get: (*Shell).functionNames},
		{name: "BASH_SOURCE", attrs: attrIndexed, get: func(sh *Shell) *variable {
			return listVariable(sh.callStack(), func(f frame) string { return f.file })
		}},
		{name: "BASH_LINENO", attrs: attrIndexed, get: func(sh *Shell) *variable {
			return listVariable(sh.callStack(), func(f frame) string { return strconv.Itoa(f.callerLine) })
		}},
		{name: "DIRSTACK", attrs: attrIndexed, get: func(sh *Shell) *variable { return listVariable(sh.folderStack(), identity) }},
		{name: "GROUPS", attrs: attrIndexed, get: groups},
		{name: "BASH_ALIASES", attrs: attrAssociative, get: (*Shell).aliasTable,
			assigned: func(sh *Shell, ref reference, value string) { sh.aliases.own()[ref.subscript] = value }},
		{name: "SHELLOPTS", attrs: attrReadonly, get: func(sh *Shell) *variable { return textVariable(sh.options.enabled(setOptions)) }},
		{name: "BASHOPTS", attrs: attrReadonly, get: func(sh *Shell) *variable { return textVariable(sh.options.enabled(shoptOptions)) }},
		{name: "RANDOM", attrs: attrInteger, get: (*Shell).nextRandom, assigned: (*Shell).seedRandom},
		{name: "SRANDOM", attrs: attrInteger, get: func(*Shell) *variable { return numberVariable(rand.Uint32()) }},
		{name: "SECONDS", get: func(sh *Shell) *variable { return numberVariable(time.Now().Unix() - sh.epoch) },
			assigned: func(sh *Shell, _ reference, value string) {
				n, _ := strconv.ParseInt(value, 10, 64)
				sh.epoch = time.Now().Unix() - n
			}},
		{name: "EPOCHSECONDS", get: func(*Shell) *variable { return numberVariable(time.Now().Unix()) }},
		{name: "EPOCHREALTIME", get: func(*Shell) *variable {
			now := time.Now()
			return textVariable(fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000))
		}},
		{name: "OPTIND", attrs: attrInteger, assigned: func(sh *Shell, _ reference, _ string) { sh.getopts = getoptsState{} }},
	}
}

// attachDynamics gives their behaviour to the dynamic variables. With create it also declares them.
func (sh *Shell) attachDynamics(create bool) {
	all := dynamics()
	for i := range all {
		d := &all[i]
		if create || sh.vars.scopes[0].all[d.name] != nil {
			v := sh.vars.mutableAt(d.name, 0)
			v.dynamic = d
			v.attrs |= d.attrs
		}
	}
}

func (sh *Shell) currentCommand() *variable {
	if sh.step == nil {
		return textVariable("")
	}
	return textVariable(sh.step.header())
}

func (sh *Shell) functionNames() *variable {
	if sh.callDepth() == 0 {
		return &variable{}
	}
	return listVariable(sh.callStack(), func(f frame) string { return f.name })
}

func groups(*Shell) *variable {
	ids, _ := os.Getgroups() // without them, the primary group is still right
	others := slices.DeleteFunc(ids, func(id int) bool { return id == os.Getgid() })
	return listVariable(append([]int{os.Getgid()}, others...), strconv.Itoa)
}

func (sh *Shell) aliasTable() *variable {
	v := &variable{attrs: attrAssociative, set: true}
	for name, value := range sh.aliases.all {
		v.putKey(name, value)
	}
	return v
}

// nextRandom is the Park–Miller generator, so a seeded script sees the numbers that it sees in bash.
func (sh *Shell) nextRandom() *variable {
	if sh.random == 0 {
		sh.random = rand.Uint32N(1<<31-2) + 1
	}
	sh.random = uint32(uint64(sh.random) * 16807 % (1<<31 - 1))
	return numberVariable((sh.random>>16 ^ sh.random&0xffff) & 0x7fff)
}

func (sh *Shell) seedRandom(_ reference, value string) {
	n, _ := strconv.ParseInt(value, 10, 64)
	if sh.random = uint32(n); sh.random == 0 {
		sh.random = 123459876
	}
}

func machine() (cpu, vendor, system string) {
	cpu = strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
	switch {
	case runtime.GOOS == "darwin":
		return cpu, "apple", "darwin"
	case cpu == "x86_64":
		return cpu, "pc", "linux-gnu"
	}
	return cpu, "unknown", "linux-gnu"
}

// setDefaultVariables declares what bash declares at start-up.
func (sh *Shell) setDefaultVariables(program string) {
	force := func(name, value string, attrs attributes) {
		v := sh.vars.mutableAt(name, 0)
		v.set, v.text, v.attrs = true, value, v.attrs|attrs
	}
	supply := func(name, value string, attrs attributes) {
		if sh.vars.find(name) == nil {
			force(name, value, attrs)
		}
	}
	cpu, vendor, system := machine()
	triple := cpu + "-" + vendor + "-" + system
	host, _ := os.Hostname() // an empty name is all that can be said without one
	level, _ := strconv.Atoi(sh.value("SHLVL"))
	sh.lastArgument = sh.getOr("_", sh.name)

	force("IFS", " \t\n", 0)
	force("OPTIND", "1", 0)
	force("OPTERR", "1", 0)
	force("SHLVL", strconv.Itoa(max(level+1, 0)), attrExported)
	force("PPID", strconv.Itoa(os.Getppid()), attrInteger|attrReadonly)
	force("PWD", sh.folder.logical, attrExported)
	sh.vars.mutableAt("OLDPWD", 0).attrs |= attrExported
	supply("UID", strconv.Itoa(os.Getuid()), attrInteger|attrReadonly)
	supply("EUID", strconv.Itoa(os.Geteuid()), attrInteger|attrReadonly)
	supply("PATH", "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:.", 0)
	supply("SHELL", "/bin/sh", 0)
	supply("TERM", "dumb", 0)
	supply("PS4", "+ ", 0)
	supply("HOSTNAME", host, 0)
	supply("HOSTTYPE", cpu, 0)
	supply("OSTYPE", system, 0)
	supply("MACHTYPE", triple, 0)
	if !sh.proc.asDash {
		force("BASH", program, 0)
		force("BASH_VERSION", bashVersion, 0)
		*sh.vars.mutableAt("BASH_VERSINFO", 0) = variable{
			attrs: attrIndexed | attrReadonly, set: true, list: []string{"5", "2", "15", "1", "release", triple},
		}
	}
	sh.attachDynamics(true)
}
