// Package supervisor shows a Judge what a program and all its descendants
// start, delete, rename, link, truncate or open for writing. It knows no policy, and
// works on Linux only.
//
// The shell starts each watched program from a thread of its own, on which it
// has installed a seccomp filter. The filter is inherited and cannot be shed.
// It suspends the calls above and reports them on a listener, which the shell
// has sent to the supervisor: a second process, started on first need. One
// listener thus stands for one command's whole tree of processes, orphans
// included. The supervisor leaves when the shell and every tree have gone. If it
// dies before that, the kernel fails the calls that it would have judged.
//
// The kernel reads a call's arguments again after it has been allowed, so a
// hostile program can change them in between. This catches mistakes; it is not a sandbox.
package supervisor
