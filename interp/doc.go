// Package interp is the shell: mvdan.cc/sh's Runner, with the process model and
// the builtins that it lacks. It asks a [Gate] before anything happens and knows
// no policy.
//
// A [Shell] is one Runner plus what the Runner lacks: descriptors, jobs, traps,
// call frames, and variables with bash's attributes, which the Runner reads
// through its Env option.
//
// The Runner sequences statements, evaluates if, !, && and ||, and expands the
// plain words of ordinary commands. Lowering (lower.go) replaces every other node
// with a call to a reserved name. The exec handler maps that call to Go code,
// which hands the node's children back to the Runner. Each lower_*.go holds one
// lowering, and lower_test.go shows the plain Runner failing at each.
//
// Subshells, substitutions and pipeline stages are goroutines. What needs a
// process id of its own, such as a job, is a new gshell that is sent the shell's
// state (fork.go).
package interp
