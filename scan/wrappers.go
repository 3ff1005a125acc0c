package scan

// A wrapper is a program that runs the command which follows its own arguments.
type wrapper struct {
	values string // its options that take a value
	skip   int    // operands of its own
	dir    string // options that change the folder
	text   string // options whose value is shell text
	inert  string // options with which it runs nothing
	joins  bool   // it joins the words and gives them to a shell
	byTool bool
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "builtin", "nohup", "setsid", "busybox", "toybox", "coreutils", "chronic", "unbuffer", "eatmydata",
		"valgrind", "proxychains", "proxychains4", "torsocks", "catchsegv", "noglob", "nocorrect", "rlwrap":
		return wrapper{}, true
	case "ld.so":
		return wrapper{values: "--library-path --preload --audit --argv0", inert: "--list --verify"}, true
	case "command":
		return wrapper{inert: "-v -V"}, true
	case "exec":
		return wrapper{values: "-a"}, true
	case "env":
		return wrapper{values: "-u --unset -C --chdir -S --split-string -a --argv0", dir: "-C --chdir"}, true
	case "timeout":
		return wrapper{values: "-s --signal -k --kill-after", skip: 1}, true
	case "nice":
		return wrapper{values: "-n --adjustment"}, true
	case "ionice":
		return wrapper{values: "-c --class -n --classdata", inert: "-p --pid -P -u"}, true
	case "chrt", "taskset":
		return wrapper{skip: 1, inert: "-p --pid"}, true
	case "faketime", "setarch":
		return wrapper{skip: 1}, true
	case "stdbuf":
		return wrapper{values: "-i --input -o --output -e --error"}, true
	case "time":
		return wrapper{values: "-f --format -o --output"}, true
	case "caffeinate":
		return wrapper{values: "-t -w"}, true
	case "flock":
		return wrapper{values: "-w --wait --timeout -E --conflict-exit-code -c --command", skip: 1, text: "-c --command"}, true
	case "strace", "ltrace":
		return wrapper{values: "-o -e -s -p -u -E -P -a -b -I -O -S -X"}, true
	case "unshare", "prlimit", "setpriv", "systemd-run", "systemd-inhibit", "firejail", "fakeroot", "dbus-run-session", "numactl":
		return wrapper{values: "--reuid --regid --groups --unit -u --property -S -G --wd"}, true
	case "xvfb-run":
		return wrapper{values: "-e -f -n -p -s -w --server-args --server-num"}, true
	case "sshpass":
		return wrapper{values: "-p -f -d -P"}, true
	case "watch":
		return wrapper{values: "-n --interval -q --equexit", joins: true}, true
	case "sudo", "doas", "pkexec", "run0":
		return wrapper{values: "-u --user -g --group -C -D --chdir -h --host -p --prompt -r -t -T -U", dir: "-D --chdir", inert: "-l -e -v"}, true
	case "npx", "bunx", "pnpx":
		return wrapper{values: "-p --package -c --call -w --workspace --registry --cache --prefix", text: "-c --call", byTool: true}, true
	case "uvx":
		return wrapper{values: uvValues, dir: "--directory", byTool: true}, true
	case "cross-env", "dotenv", "env-cmd", "corepack", "sail":
		return wrapper{values: "-e -f --file -v", byTool: true}, true
	}
	return wrapper{}, false
}

const uvValues = `--from --with -w --with-editable --with-requirements -p --python --directory --project --package
	--extra --group --only-group --env-file --index --index-url --default-index --spec`

// runnerNamed describes the subcommands with which a tool runs another program.
func runnerNamed(name string) (subcommands Words, w wrapper) {
	switch name {
	case "npm":
		w, _ = wrapperNamed("npx")
		return "exec x", w
	case "pnpm":
		return "exec dlx", wrapper{values: "-C --dir -F --filter --package", dir: "-C --dir"}
	case "yarn":
		return "exec dlx run", wrapper{values: "--cwd -p --package", dir: "--cwd"}
	case "bun":
		return "x run", wrapper{values: "--cwd -p --package -F --filter", dir: "--cwd"}
	case "uv", "pipx":
		return "run", wrapper{values: uvValues, dir: "--directory"}
	case "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "op", "doppler", "infisical", "railway", "dotenvx", "devbox":
		return "run", wrapper{values: "-C --directory -e --env --environment -p --project -c --config -f --env-file"}
	case "conda", "mamba", "micromamba":
		return "run", wrapper{values: "-n --name -p --prefix --cwd", dir: "--cwd"}
	case "bundle", "bundler", "rbenv", "pyenv", "asdf", "composer", "opam", "stack":
		return "exec", wrapper{}
	case "direnv", "aws-vault":
		return "exec", wrapper{skip: 1}
	case "rustup":
		return "run", wrapper{skip: 1}
	}
	return "", wrapper{}
}
