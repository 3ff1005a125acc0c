package interp

import (
	"cmp"
	"slices"
)

// A frame records how the shell came to be running the current text.
type frame struct {
	kind FrameKind
	name string
	file string // that the frame's text is in

	callerFile string
	callerLine int
	level      int      // of the subshell that entered it, which alone may change it
	options    *options // to restore on return, after local -
}

func (sh *Shell) pushFrame(kind FrameKind, name, file string) {
	sh.frames = append(sh.frames, frame{kind: kind, name: name, file: file, callerFile: sh.file, callerLine: sh.line, level: sh.level})
	sh.file = file
}

func (sh *Shell) popFrame() frame {
	f := sh.frames[len(sh.frames)-1]
	sh.frames = sh.frames[:len(sh.frames)-1]
	sh.file, sh.line = f.callerFile, f.callerLine
	return f
}

func (sh *Shell) callDepth() (n int) {
	for _, f := range sh.frames {
		if f.kind == FrameFunction {
			n++
		}
	}
	return n
}

// unnamedSource is what bash calls the home of a function that no file defined.
func (p *process) unnamedSource() string {
	if p.mode == 'c' {
		return "environment"
	}
	return "main"
}

// callStack lists the frames that FUNCNAME and its kin show, innermost first.
func (sh *Shell) callStack() (stack []frame) {
	for _, f := range slices.Backward(sh.frames) {
		switch f.kind {
		case FrameSource, FrameStartup:
			f.name = "source"
		case FrameFunction:
			f.file = cmp.Or(f.file, sh.proc.unnamedSource())
		default:
			continue
		}
		stack = append(stack, f)
	}
	if sh.proc.script != "" {
		stack = append(stack, frame{name: "main", file: sh.proc.script})
	}
	return stack
}

func (sh *Shell) origin() []Frame {
	origin := make([]Frame, 0, len(sh.frames)+1)
	file, line := sh.file, sh.line
	for _, f := range slices.Backward(sh.frames) {
		origin = append(origin, Frame{Kind: f.kind, Name: f.name, File: file, Line: line})
		file, line = f.callerFile, f.callerLine
	}
	return append(origin, Frame{Kind: FrameMain, File: file, Line: line})
}
