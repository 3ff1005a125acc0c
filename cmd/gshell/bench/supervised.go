package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// supervisedRows measure what the supervisor costs, and that a plain deletion does not pay for it.
func (b *bench) supervisedRows() []row {
	sized := func(work string, size int, ratio float64, measure func(int) (figures, error)) row {
		size *= b.scale
		return row{work: fmt.Sprintf(work, size), beside: "bash", ratio: ratio, measure: func() (figures, error) { return measure(size) }}
	}
	return []row{
		{work: "Starting the supervisor: `make` of one program", beside: "bash", measure: func() (figures, error) { return b.programs(1) }},
		{work: "`go build` of `fmt` and all that it imports", beside: "bash", ratio: 1.05, measure: b.goBuild},
		sized("`make` of %d C files", 40, 1.05, b.build),
		sized("%d programs under `make`", 1000, 1.15, b.programs),
		sized("`rm -rf node_modules`, %d files", 20_000, 1.2, b.removal),
	}
}

// underMake times a Makefile in a folder of the project.
func (b *bench) underMake(makefile string, sources int, programs ...string) (figures, error) {
	if err := need(append(programs, "make")...); err != nil {
		return figures{}, err
	}
	dir := filepath.Join(b.project, "make")
	defer os.RemoveAll(dir)
	for i := range sources {
		source := "#include <stdio.h>\n#include <string.h>\n" +
			repeat(10, fmt.Sprintf("int f%d_%%d(char *s) { int n = 0; while (*s) n = n * 31 + *s++; return printf(\"%%%%d\", n); }\n", i))
		if err := write(fmt.Sprintf("%s/%d.c", dir, i), source); err != nil {
			return figures{}, err
		}
	}
	if err := write(dir+"/Makefile", makefile); err != nil {
		return figures{}, err
	}
	return b.besideBash(job{argv: []string{"-c", "make -s -B -C make"}})
}

func (b *bench) build(sources int) (figures, error) {
	return b.underMake("CFLAGS = -O2\nlib.a: $(patsubst %.c,%.o,$(wildcard *.c))\n\trm -f $@; ar rcs $@ $^\n", sources, "cc", "ar")
}

// goBuild compiles real code on every core. Each run writes all its results to the cache again.
func (b *bench) goBuild() (figures, error) {
	if err := need("go"); err != nil {
		return figures{}, err
	}
	return b.besideBash(job{argv: []string{"-c", "go build -a fmt"}})
}

func (b *bench) programs(count int) (figures, error) {
	return b.underMake("all:\n"+repeat(count, "\tbasename a/%d\n"), 0)
}

func (b *bench) removal(files int) (figures, error) {
	ignore := filepath.Join(b.project, ".gitignore")
	defer os.Remove(ignore)
	if err := write(ignore, "node_modules/\n"); err != nil {
		return figures{}, err
	}
	remove := func(shell string) trial {
		return func() (float64, error) {
			for i := range files {
				if err := write(fmt.Sprintf("%s/node_modules/%d/%d.js", b.project, i/20, i), "text\n"); err != nil {
					return 0, err
				}
			}
			return b.timed(job{argv: []string{shell, "-c", "rm -rf node_modules"}})()
		}
	}
	return b.compare(remove(b.gshell), remove(b.bash))
}
