// Package integration connects agent harnesses to gshell.
//
// No one variable points every harness at a shell, and a harness that is set up
// wrongly runs an unguarded one without a word. So each has an [Adapter], in a
// file of its own, that knows four things about it:
//
//   - the edits to its settings that wire it for good (gshell setup, and gshell
//     doctor, for which a harness is wired when those edits change nothing);
//   - the arguments and variables that wire it for one run (gshell run);
//   - its hook protocol, which it translates to an [Event] and from a [Reply];
//   - the format of its transcript.
//
// Adapters hold no policy. Commands reach the guard through the shell, by way of
// a link named bash. File tools reach the same guard through [Handle].
package integration
