package interp

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalName has no SIG in front. It is empty for a number that is no signal.
func signalName(sig syscall.Signal) string {
	const middle = (firstRealtime + maxSignal) / 2
	switch {
	case sig < firstRealtime || sig > maxSignal:
		return strings.TrimPrefix(unix.SignalName(sig), "SIG")
	case sig <= middle:
		return strings.TrimSuffix("RTMIN+"+strconv.Itoa(int(sig-firstRealtime)), "+0")
	}
	return strings.TrimSuffix("RTMAX-"+strconv.Itoa(int(maxSignal-sig)), "-0")
}

// signalNamed is the reverse of signalName, and 0 for any other name.
func signalNamed(name string) syscall.Signal {
	if !strings.HasPrefix(name, "RT") {
		return unix.SignalNum("SIG" + name)
	}
	for sig := syscall.Signal(firstRealtime); sig <= maxSignal; sig++ {
		if signalName(sig) == name {
			return sig
		}
	}
	return 0
}

// trapName gives the usual name of a signal or a shell's event, from any spelling or its number.
func trapName(spec string) (name string, ok bool) {
	if n, err := strconv.Atoi(strings.TrimSpace(spec)); err == nil {
		if n == 0 {
			return trapExit, true
		}
		name = signalName(syscall.Signal(n))
		return name, name != ""
	}
	switch name = strings.ToUpper(spec); name {
	case trapExit, trapErr, trapDebug, trapReturn:
		return name, true
	}
	name = strings.TrimPrefix(name, "SIG")
	return name, signalNamed(name) != 0
}

func signalTable() string {
	var b strings.Builder
	count := 0
	for sig := syscall.Signal(1); sig <= maxSignal; sig++ {
		if name := signalName(sig); name != "" {
			count++
			fmt.Fprintf(&b, "%2d) SIG%s%c", int(sig), name, "\n\t\t\t\t"[count%5])
		}
	}
	return strings.TrimSuffix(b.String(), "\n") + "\n"
}

// causeOfDeath is strsignal's text.
func causeOfDeath(sig syscall.Signal) string { return capitalize(sig.String()) }
