// Package session finds the agent session that a process belongs to, and keeps
// what the session's processes share.
//
// An agent controls the environment of everything it starts, so the environment
// is believed only by the outermost gshell. That one calls [Enter], which writes
// a mark into resource limits that the kernel does not enforce. Children inherit
// the mark through env -i, exec, setsid and double forks. It names the session
// and fixes its [Places], and it is how [InsideAgent] knows.
package session
