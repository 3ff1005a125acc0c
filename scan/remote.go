package scan

import (
	"slices"
	"strings"
)

// remote launches a command where nothing of this machine is known.
func (c *Command) remote(argv []string) []Launch {
	if len(argv) == 0 {
		return nil
	}
	return []Launch{{Command: &Command{Argv: argv, Dir: Unknown, Input: c.Input, Substitutions: c.Substitutions}, Remote: true}}
}

func (c *Command) ssh() []Launch {
	grammar := Grammar{Values: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w", Ordered: true}
	args := grammar.Parse(c.Argv[1:])
	if len(args.Operands) == 0 || args.Has("-G -N -V -O -W") {
		return nil
	}
	words := grammar.Parse(args.Operands[1:]).Operands // options may follow the host
	if len(words) == 0 {
		return c.remote([]string{"sh"}) // the login shell reads standard input
	}
	return c.remote([]string{"sh", "-c", strings.Join(words, " ")})
}

// containerExec finds the command of docker's exec and run, with or without compose.
func (c *Command) containerExec() []Launch {
	const values = `-H --host -c --context --config -l --label --log-level -f --file -p --publish --project-name --profile
		--env-file --project-directory -e --env -u --user -w --workdir --index --name -v --volume --mount --volumes-from
		--entrypoint --detach-keys --network --net --link --platform --add-host -m --memory --cpus --gpus --restart --pull`
	grammar := Grammar{Values: values, Ordered: true}
	words := grammar.Parse(c.Argv[1:]).Operands
	compose := strings.HasSuffix(c.Name(), "compose")
	if len(words) > 0 && (words[0] == "compose" || words[0] == "container") {
		compose = words[0] == "compose"
		words = grammar.Parse(words[1:]).Operands
	}
	if len(words) == 0 || words[0] != "exec" && words[0] != "run" {
		return nil
	}
	args := grammar.Parse(words[1:])
	argv := args.Operands[min(1, len(args.Operands)):]
	if len(argv) > 0 && argv[0] == "--" {
		argv = argv[1:]
	}
	if words[0] == "run" && !compose && !args.Has("-v --volume --mount --volumes-from") && len(argv) > 0 {
		// A new container's own files are worth nothing, but a client in it reaches real services.
		inner := c.With(argv...)
		if _, read := fileTool(inner.Tool()); read != nil || inner.IsInterpreter() || Words("sudo su git").Has(inner.Tool()) {
			return nil
		}
	}
	return c.remote(argv)
}

// hosted finds the command that a platform's tool runs on one of its machines.
func (c *Command) hosted() []Launch {
	args := Grammar{Values: "-a --app -r --remote -C -c --command"}.Parse(c.Argv[1:])
	switch {
	case c.Name() == "heroku" && Words("run run:detached").Has(args.Operand(0)):
		return c.remote([]string{"sh", "-c", strings.Join(args.Operands[1:], " ")})
	case slices.Contains(args.Operands, "ssh") && args.Has("-C -c --command"):
		return c.remote([]string{"sh", "-c", args.Value("-C -c --command")})
	case args.Dashes >= 0 && slices.Contains(args.Operands[:args.Dashes], "exec"):
		return c.remote(args.Operands[args.Dashes:])
	}
	return nil
}
