package scan

import "strings"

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

// containerExec finds the command of "docker exec" and "docker compose exec" or "run".
func (c *Command) containerExec() []Launch {
	const values = `-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file
		--project-directory -e --env -u --user -w --workdir --index --name -v --volume --entrypoint --detach-keys`
	grammar := Grammar{Values: values, Ordered: true}
	words := grammar.Parse(c.Argv[1:]).Operands
	compose := strings.HasSuffix(c.Name(), "compose")
	if len(words) > 0 && (words[0] == "compose" || words[0] == "container") {
		compose = words[0] == "compose"
		words = grammar.Parse(words[1:]).Operands
	}
	if len(words) == 0 || words[0] != "exec" && (words[0] != "run" || !compose) {
		return nil
	}
	words = grammar.Parse(words[1:]).Operands
	if len(words) > 1 && words[1] == "--" {
		words = words[1:]
	}
	return c.remote(words[min(1, len(words)):])
}
