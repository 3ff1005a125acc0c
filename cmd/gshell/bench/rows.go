package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"gshell/audit"
	"gshell/guard/session"
	"gshell/interp/quote"
)

func (b *bench) rows() []row {
	n := func(size int) int { return size * b.scale }
	text := func(work, script string, size int, ratio float64) row {
		return row{work: fmt.Sprintf(work, size), beside: "bash", ratio: ratio, measure: func() (figures, error) {
			return b.besideBash(job{argv: []string{"-c", script, "bench", strconv.Itoa(size)}})
		}}
	}
	sized := func(work string, size int, measure func(int) (figures, error), r row) row {
		r.work, r.measure = fmt.Sprintf(work, size), func() (figures, error) { return measure(size) }
		return r
	}
	const loop = "for ((i = 0; i < $1; i++)); do "
	delay := sync.OnceValues(b.delay)
	return []row{
		{work: "`-c true`", beside: "bash", ratio: 2, measure: func() (figures, error) { return b.besideBash(job{argv: []string{"-c", "true"}}) }},
		{work: "`-c`, peak memory", beside: "bash", limit: 15, unit: "MB", measure: b.memory},
		{work: "Delay added to `git status`", limit: 2, measure: delay},
		{work: "Delay added to `git status`, beside a hook", beside: "cc-safety-net", ratio: 0.04, measure: func() (figures, error) {
			if err := need("cc-safety-net"); err != nil {
				return figures{}, err
			}
			return delay()
		}},
		text("%d external commands", loop+`cat /dev/null; done`, n(300), 1.15),
		text("%d pipelines", loop+`echo "$i" | cat | wc -c; done`, n(100), 1.15),
		text("%d of `$(builtin)`", loop+`x=$(echo "$i"); done; echo "$x"`, n(1000), 0.1),
		text("%d turns of a loop", loop+`if [[ $i == *7 ]]; then sum=$((sum + i)); fi; done; echo "$sum"`, n(50_000), 2),
		text("%d function calls", `f() { local x=$1; last=$x; }; `+loop+`f "$i"; done; echo "$last"`, n(20_000), 2),
		sized("%d lines of `while read`", n(20_000), b.whileRead, row{beside: "bash", ratio: 2}),
		text("%d appends to an array", loop+`a+=("$i"); done; echo "${#a[@]}"`, n(2000), 0),
		text("%d appends to a file", `: >log.tmp; `+loop+`echo "$i" >>log.tmp; done; wc -l <log.tmp; rm log.tmp`, n(2000), 0),
		sized("A script of %d lines", n(5000), b.script, row{beside: "bash"}),
		sized("Claude Code's wrapper, snapshot of %d functions", n(500), b.wrapper, row{beside: "bash"}),
		sized("%d commands at the prompt", n(100), b.prompt, row{beside: "bash"}),
		sized("%d MB through `run`", n(100), b.relay, row{beside: "script", ratio: 1.2}),
		{work: "`check`", measure: func() (figures, error) {
			return b.alone(b.timed(job{argv: []string{b.gshell, "check", "git push --force"}, status: 1}))
		}},
		sized("`check --batch`, %d commands", n(1000), b.batch, row{}),
		sized("A verdict on `rm -rf DIR` among %d files", n(100_000), b.verdict, row{beside: "git status", ratio: 1.5}),
		{work: "`hook` on a file edit", measure: func() (figures, error) {
			return b.alone(b.timed(job{argv: []string{b.gshell, "hook", "claude"}, stdin: b.hookInput("Edit", "file_path", b.project+"/src/0/0.txt")}))
		}},
		sized("`scan` of %d scripts", n(300), b.scan, row{}),
		sized("`undo` of a %d MB file", n(10), b.undo, row{}),
		sized("`audit` of %d builtins", n(2000), func(size int) (figures, error) {
			j := job{argv: []string{"-c", loop + `echo "$i"; done`, "bench", strconv.Itoa(size)}}
			return b.compare(b.timed(j.with(b.gshell, "audit")), b.timed(j.with(b.bash, "-x")))
		}, row{beside: "bash -x"}),
		// "No slower", with a tenth for noise.
		sized("`log -n 10` over %d records", n(1_000_000), b.log, row{beside: "over 1000", ratio: 1.1}),
	}
}

// memory has each shell report its own peak: rusage would count this process's too.
func (b *bench) memory() (figures, error) {
	if runtime.GOOS != "linux" {
		return figures{}, skipped("needs /proc")
	}
	peak := func(shell string) trial {
		return func() (float64, error) {
			status, _, err := b.output(job{argv: []string{shell, "-c", `echo "$(</proc/$$/status)"`}})
			if err != nil {
				return 0, err
			}
			var kilobytes float64
			_, line, _ := strings.Cut(status, "VmHWM:")
			_, err = fmt.Sscan(line, &kilobytes)
			return kilobytes / 1024, err
		}
	}
	return b.compare(peak(b.gshell), peak(b.bash))
}

func (b *bench) hookInput(tool, key, value string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"bench","cwd":%q,"tool_name":%q,"tool_input":{%q:%q}}`, b.project, tool, key, value)
}

// delay is what guarding one command adds: gshell's time less bash's, and all of a hook's.
func (b *bench) delay() (figures, error) {
	status := job{argv: []string{"-c", "git status"}, prints: "On branch"}

	m, err := b.medians(b.timed(status.with(b.gshell)), b.timed(status.with(b.bash)))
	if err != nil {
		return figures{}, err
	}
	var hook figures
	if path, missing := exec.LookPath("cc-safety-net"); missing == nil {
		hook, err = b.alone(b.timed(job{argv: []string{path, "hook", "--coding-cli"}, stdin: b.hookInput("Bash", "command", "git status")}))
	}
	return figures{m[0] - m[1], hook.gshell}, err
}

func (b *bench) whileRead(lines int) (figures, error) {
	return b.besideBash(job{
		argv:  []string{"-c", `while read -r first rest; do n=$((n + 1)); done; echo "$n"`},
		stdin: strings.Repeat("the quick brown fox jumps over the lazy dog\n", lines),
	})
}

func repeat(times int, format string) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func (b *bench) script(lines int) (figures, error) {
	path := filepath.Join(b.home, "long.sh")
	if err := write(path, repeat(lines/2, "name=src/%d.txt\n[ -n \"$name\" ] && echo \"${name##*/}\"\n")); err != nil {
		return figures{}, err
	}
	return b.besideBash(job{argv: []string{path}})
}

func (b *bench) wrapper(functions int) (figures, error) {
	snapshot := filepath.Join(b.home, ".claude/shell-snapshots/snapshot-bash-1-bench.sh")
	cwdFile := filepath.Join(b.home, ".cache/claude-0a1b-cwd")
	if err := write(cwdFile, ""); err != nil {
		return figures{}, err
	}
	body := strings.Repeat(`    case "$1" in
        -h | --help) printf '%%s\n' "usage: ${FUNCNAME[0]} [file]" ;;
        *) [[ -f $1 ]] && local words=$(wc -w < "$1") ;;
    esac;
`, 3)
	if err := write(snapshot, "unalias -a 2>/dev/null || true\n"+repeat(functions, "eval "+quote.Always("f%d () \n{ \n"+body+"}")+" > /dev/null 2>&1\n")+
		repeat(functions/10, "alias -- a%d='ls -l'\n")+"shopt -s expand_aliases\n"); err != nil {
		return figures{}, err
	}
	env := []string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=bench", session.IDVariable + "="}
	return b.besideBash(job{env: env, argv: []string{"-c", "source " + snapshot +
		" 2>/dev/null || true && shopt -u extglob 2>/dev/null || true && eval 'git status' < /dev/null && pwd -P >| " + cwdFile}})
}

func (b *bench) batch(commands int) (figures, error) {
	input := repeat(commands/2, `{"cmd": "grep -rn name%d src | head"}`+"\n"+`{"cmd": "cd src && python3 -m pytest -x"}`+"\n")
	return b.alone(b.timed(job{argv: []string{b.gshell, "check", "--batch"}, stdin: input, prints: "allow"}))
}

// verdict judges the deletion of a folder that holds every file, one of them unsaved.
func (b *bench) verdict(files int) (figures, error) {
	dir := filepath.Join(b.home, "large")
	defer os.RemoveAll(dir)
	if err := b.repository(dir, files); err != nil {
		return figures{}, err
	}
	if err := write(dir+"/src/0/0.txt", "unsaved\n"); err != nil {
		return figures{}, err
	}
	return b.compare(
		b.timed(job{dir: dir, argv: []string{b.gshell, "check", "rm -rf src"}, status: 1, prints: "0.txt"}),
		b.timed(job{dir: dir, argv: []string{"git", "status"}, prints: "0.txt"}))
}

func (b *bench) scan(scripts int) (figures, error) {
	dir := filepath.Join(b.home, "scripts")
	kinds := [][2]string{
		{"sh", "mkdir -p out/%d && ls src | sort\n"},
		{"py", "import subprocess; subprocess.run(['ls', 'src/%d'])\n"},
		{"js", "require('child_process').execSync('ls src/%d');\n"},
	}
	for i := range scripts {
		kind := kinds[i%len(kinds)]
		if err := write(fmt.Sprintf("%s/%d.%s", dir, i, kind[0]), repeat(50, kind[1])); err != nil {
			return figures{}, err
		}
	}
	return b.alone(b.timed(job{argv: []string{b.gshell, "scan", dir}}))
}

func (b *bench) undo(megabytes int) (figures, error) {
	path := filepath.Join(b.project, "unsaved.txt")
	defer os.Remove(path)
	if err := write(path, strings.Repeat("x", megabytes<<20)); err != nil {
		return figures{}, err
	}
	return b.alone(func() (float64, error) {
		if _, _, err := b.output(job{argv: []string{b.gshell, "-c", "rm unsaved.txt"}}); err != nil {
			return 0, err
		}
		return b.timed(job{argv: []string{b.gshell, "undo"}, prints: "unsaved.txt"})()
	})
}

func (b *bench) log(records int) (figures, error) {
	filled := func(records int) trial {
		state := filepath.Join(b.home, "logs", strconv.Itoa(records))
		log := &audit.Log{Path: state + "/gshell/log/audit.jsonl", RotateAt: 32 << 20, Keep: records}
		defer log.Close()
		for range records / 2 { // a start and an end
			audit.Start(&audit.Record{Type: audit.TypeCommand, Session: "bench", Dir: b.project, Argv: []string{"git", "status"}, Verdict: "allow"}, log)(0)
		}
		return b.timed(job{argv: []string{b.gshell, "log", "-n", "10"}, env: []string{"XDG_STATE_HOME=" + state}, prints: "git status"})
	}
	defer os.RemoveAll(filepath.Join(b.home, "logs"))
	return b.compare(filled(records), filled(1000))
}
