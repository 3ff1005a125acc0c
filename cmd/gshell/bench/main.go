// Command bench measures gshell beside bash and prints a Markdown table:
//
//	go run ./cmd/gshell/bench [-large] [-only REGEXP] [-gshell PROGRAM]
//
// Everything runs in a temporary home with the default settings, so the guard
// and the log are on. The two sides of a row take turns, and each figure is a median.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"time"
)

func main() {
	large := flag.Bool("large", false, "make every job ten times the size")
	only := flag.String("only", "", "measure only the rows that match this `regexp`")
	program := flag.String("gshell", "", "measure this `program`, and do not build one")
	budget := flag.Duration("time", 3*time.Second, "how long to repeat each row; it runs at least three times")
	flag.Parse()
	if err := run(*large, *only, *program, *budget); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(large bool, only, program string, budget time.Duration) error {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return err
	}
	b, err := newBench(program)
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.home)
	if b.budget = budget; large {
		b.scale = 10
	}
	fmt.Printf("%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | gshell | Beside | Ratio | Target | Met |\n|---|--:|--:|--:|--:|---|")
	var failures []error
	for _, r := range append(b.rows(), b.supervisedRows()...) {
		if !wanted.MatchString(r.work) {
			continue
		}
		got, err := r.measure()
		if skip, ok := errors.AsType[skipped](err); ok {
			fmt.Printf("| %s | not measured: %s | | | | |\n", r.work, skip)
		} else if err != nil {
			fmt.Printf("| %s | failed | | | | |\n", r.work)
			failures = append(failures, fmt.Errorf("%s: %w", r.work, err))
		} else {
			fmt.Println(r.format(got))
		}
	}
	return errors.Join(failures...)
}

// skipped says what a row needs that this machine lacks.
type skipped string

func (s skipped) Error() string { return string(s) }

// need skips a row unless the programs are installed.
func need(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return skipped(program + " is not on PATH")
		}
	}
	return nil
}

// A row is one line of the table.
type row struct {
	work    string
	beside  string
	ratio   float64 // the most that gshell may take, as a multiple of the other; 0 for no target
	limit   float64 // or as a figure in the row's unit
	unit    string  // empty for milliseconds
	measure func() (figures, error)
}

type figures struct{ gshell, other float64 }

func (r row) format(f figures) string {
	unit := r.unit
	if unit == "" {
		unit = "ms"
	}
	target, met := "", ""
	verdict := map[bool]string{true: "yes", false: "**no**"}
	if r.ratio > 0 {
		target, met = fmt.Sprintf("≤ %g×", r.ratio), verdict[f.gshell <= r.ratio*f.other]
	} else if r.limit > 0 {
		target, met = fmt.Sprintf("≤ %g %s", r.limit, unit), verdict[f.gshell <= r.limit]
	}
	other, ratio := "", ""
	if r.beside != "" {
		other, ratio = fmt.Sprintf("%s: %.2f %s", r.beside, f.other, unit), fmt.Sprintf("%.2f×", f.gshell/f.other)
	}
	return fmt.Sprintf("| %s | %.2f %s | %s | %s | %s | %s |", r.work, f.gshell, unit, other, ratio, target, met)
}

// A trial does a job once, checks the result, and returns its figure.
type trial func() (float64, error)

// medians runs the trials in turn, so that a busy moment falls on all of them alike.
func (b *bench) medians(trials ...trial) ([]float64, error) {
	samples := make([][]float64, len(trials))
	for round, start := 0, time.Now(); round <= 3 || time.Since(start) < b.budget; round++ {
		for n := range trials {
			i := (n + round) % len(trials)
			figure, err := trials[i]()
			if err != nil {
				return nil, err
			}
			if round > 0 { // the first round warms the caches
				samples[i] = append(samples[i], figure)
			}
		}
	}
	medians := make([]float64, len(trials))
	for i, s := range samples {
		slices.Sort(s)
		medians[i] = s[len(s)/2]
	}
	return medians, nil
}

func (b *bench) compare(gshell, other trial) (figures, error) {
	m, err := b.medians(gshell, other)
	if err != nil {
		return figures{}, err
	}
	return figures{m[0], m[1]}, nil
}

func since(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
