// Package scan works out what a command would do, and decides nothing.
//
// [Grammar] takes a tool's arguments apart. [Command.Launches] sees through
// programs that start other commands, and [Command.Effects] lists what the
// common file tools read, write and delete. [ReadShell] finds the commands in
// shell text without running it.
//
// What cannot be known before execution is written [Unknown], in a word or a
// path, so that it stays unknown through joining and concatenation.
package scan
