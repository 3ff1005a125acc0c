// Package audit keeps the record of what gshell ran and stopped, and shows it.
//
// A [Log] is a file of JSON lines that any number of processes append to. An
// action is written before it runs, so that one which is killed with its shell
// has still left a [Record]; a second record gives its status and duration.
// Each record carries the hash of the one before, and [Verify] follows that chain.
//
// Secrets are masked before anything is stored ([Mask]), and stored text is made
// [Printable] before it is shown.
package audit
