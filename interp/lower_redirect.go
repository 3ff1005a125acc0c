package interp

import (
	"strconv"
	"strings"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

// A redirect is lowered because the Runner has three descriptors, and opens files before the gate could refuse.
type redirect struct {
	op       syntax.RedirOperator
	fd       int
	variable string // of {name}>file
	explicit bool   // the descriptor is written out
	target   fieldWord
	source   *syntax.Word
}

// A redirection is a redirect with its word expanded. Nothing has been opened yet.
type redirection struct {
	*redirect
	op     syntax.RedirOperator // >&file has become &>file
	target string               // a file, a descriptor, or a here-document's text
}

func (l lowerer) redirects(nodes []*syntax.Redirect) (lowered []*redirect) {
	for _, node := range nodes {
		r := &redirect{op: node.Op, source: node.Word, explicit: node.N != nil}
		if node.Op.String()[0] != '<' {
			r.fd = 1
		}
		if node.N != nil {
			var err error
			if node.N.Value[0] == '{' {
				r.variable = strings.Trim(node.N.Value, "{}")
			} else if r.fd, err = strconv.Atoi(node.N.Value); err != nil {
				r.fd = maxDescriptor + 1
			}
		}
		switch node.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			r.target = fieldWord{word: l.document(node), whole: true}
		case syntax.WordHdoc:
			r.target = fieldWord{word: append(l.word(node.Word, unquoted), &literal{text: "\n"}), whole: true}
		default:
			r.target = l.fieldWord(node.Word)
		}
		lowered = append(lowered, r)
	}
	return lowered
}

func (l lowerer) document(node *syntax.Redirect) (w word) {
	if node.Hdoc == nil {
		return nil
	}
	verbatim := strings.ContainsAny(parse.Source(node.Word), `'"\`)
	lineStart := true
	for _, p := range node.Hdoc.Parts {
		lit, ok := p.(*syntax.Lit)
		if !ok {
			w, lineStart = append(w, l.parts([]syntax.WordPart{p}, document)...), false
			continue
		}
		text := lit.Value
		if node.Op == syntax.DashHdoc {
			lines := strings.Split(text, "\n")
			for i := range lines {
				if i > 0 || lineStart {
					lines[i] = strings.TrimLeft(lines[i], "\t")
				}
			}
			text = strings.Join(lines, "\n")
		}
		if !verbatim {
			text = unescapeQuoted(text, document)
		}
		w = append(w, &literal{text: text, quoted: true})
		lineStart = strings.HasSuffix(text, "\n") || text == "" && lineStart
	}
	if !lineStart && !node.ClosePos.IsValid() {
		w = append(w, &literal{text: "\n"}) // the input ended in the middle of a line
	}
	return w
}

// redirected runs a compound command with its redirections.
func (l lowerer) redirected(run func(*Shell) int, nodes []*syntax.Redirect, kind stepKind) func(*Shell) int {
	redirects := l.redirects(nodes)
	return func(sh *Shell) int {
		undo, ok := sh.redirect(redirects)
		defer sh.restore(undo)
		if ok {
			return run(sh)
		}
		if sh.flow == flowOn && kind == stepCompound {
			sh.status = 1
			sh.failed(true)
		}
		return 1
	}
}

func (sh *Shell) redirect(redirects []*redirect) (undo []replaced, ok bool) {
	plan, ok := sh.plan(redirects)
	if !ok || !sh.admitRedirections(plan) {
		return nil, false
	}
	return sh.apply(plan)
}

func (sh *Shell) plan(redirects []*redirect) (plan []redirection, ok bool) {
	for _, r := range redirects {
		fields := sh.appendFields(nil, &r.target)
		if sh.flow != flowOn {
			return nil, false
		}
		step := redirection{redirect: r, op: r.op}
		if ok = len(fields) == 1; ok {
			step.target = fields[0]
		}
		if ok && (r.op == syntax.DplOut || r.op == syntax.DplIn) && step.target != "-" && !isNumber(strings.TrimSuffix(step.target, "-")) {
			step.op, ok = syntax.RdrAll, r.op == syntax.DplOut && r.fd == 1 && r.variable == ""
		}
		if !ok {
			name := step.target
			if r.source != nil {
				name = parse.Source(r.source)
			}
			sh.warn("%s: ambiguous redirect", name)
			return nil, false
		}
		plan = append(plan, step)
	}
	return plan, true
}

// flags says how a redirection opens its file, if it does.
func (r redirection) flags() (flags int, opens bool) {
	switch r.op {
	case syntax.RdrIn:
		return unix.O_RDONLY, true
	case syntax.RdrInOut:
		return unix.O_RDWR | unix.O_CREAT, true
	case syntax.AppOut, syntax.AppAll:
		return unix.O_WRONLY | unix.O_CREAT | unix.O_APPEND, true
	case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll:
		return unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC, true
	}
	return 0, false
}

func (r redirection) duplicates() bool { return r.op == syntax.DplIn || r.op == syntax.DplOut }

// replaced is what a descriptor referred to before a redirection.
type replaced struct {
	fd  int
	old *file
}

func (sh *Shell) restore(undo []replaced) {
	for i := len(undo) - 1; i >= 0; i-- {
		sh.fds.replace(undo[i].fd, undo[i].old).release()
	}
}

// apply carries out a plan that the gate has admitted. The caller restores undo even after a failure.
func (sh *Shell) apply(plan []redirection) (undo []replaced, ok bool) {
	put := func(fd int, f *file) { undo = append(undo, replaced{fd, sh.fds.replace(fd, f)}) }
	for _, r := range plan {
		f, err := sh.fileFor(r)
		if err != nil {
			sh.warn("%s: %s", r.target, describe(err))
			return undo, false
		}
		switch {
		case r.variable != "" && f == nil:
			fd, err := strconv.Atoi(sh.fetchText(r.variable))
			if err != nil || fd < 0 || fd > maxDescriptor {
				sh.warn("%s: ambiguous redirect", r.variable)
				return undo, false
			}
			sh.fds.replace(fd, nil).release()
		case r.variable != "":
			fd := sh.fds.free(10)
			sh.fds.replace(fd, f)
			if ref, _ := sh.parseReference(r.variable); !sh.assign(ref, strconv.Itoa(fd), false) {
				return undo, false
			}
		case r.fd > maxDescriptor:
			f.release()
			sh.warn("file descriptor out of range: Bad file descriptor")
			return undo, false
		default:
			put(r.fd, f)
		}
		if r.op == syntax.RdrAll || r.op == syntax.AppAll {
			put(2, f.retain())
		}
		if moved, err := strconv.Atoi(strings.TrimSuffix(r.target, "-")); r.duplicates() && err == nil && strings.HasSuffix(r.target, "-") && moved != r.fd {
			sh.fds.replace(moved, nil).release()
		}
	}
	return undo, true
}

func (sh *Shell) fetchText(name string) string {
	ref, _ := sh.parseReference(name)
	return sh.fetch(ref).text
}

// fileFor returns the file that a redirection's descriptor is to have, or nil to close it.
func (sh *Shell) fileFor(r redirection) (*file, error) {
	flags, opens := r.flags()
	switch {
	case opens && flags&unix.O_TRUNC != 0 && r.op != syntax.RdrClob && sh.is(optNoclobber):
		return sh.openNew(r.target)
	case opens:
		return sh.open(r.target, flags)
	case !r.duplicates():
		return newDocument(r.target)
	case r.target == "-":
		return nil, nil
	}
	fd, err := strconv.Atoi(strings.TrimSuffix(r.target, "-"))
	if f := sh.fds.get(fd); err == nil && (f != nil || fd == r.fd && r.variable == "") {
		return f.retain(), nil
	}
	return nil, unix.EBADF
}
