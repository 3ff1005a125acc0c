package interp

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// A generator writes small programs that end, and whose output does not depend on timing.
type generator struct {
	*rand.Rand
	effect func() string // if set, makes a command with an effect outside the shell
	serial int
}

func newGenerator(seed int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces W with a word, V with a variable, P with a pattern, N with a number, C with a command, and L or S with a list.
func (g *generator) fill(depth int, templates ...string) string {
	var b strings.Builder
	template := g.pick(templates...)
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || i+1 == len(template) || strings.IndexByte("WVPNCLS", template[i+1]) < 0 {
			b.WriteByte(template[i])
			continue
		}
		switch i++; template[i] {
		case 'W':
			b.WriteString(g.word(depth - 1))
		case 'V':
			b.WriteString(g.pick("a", "b", "e", "u", "g"))
		case 'P':
			b.WriteString(g.pick("*", "?", "a*", "*b", "[a-c]", "[!a]*", "' '", `\*`, "*,", `"$g"`, "$g", "x"))
		case 'N':
			b.WriteString(g.pick("0", "1", "2", "n", "n+1", "$n*2", "${#a}", "7/2", "n>1?0:1"))
		case 'C':
			b.WriteString(g.command(depth - 1))
		case 'S': // bash 5.2 garbles a here-document within a substitution
			list := g.fill(depth, "%L")
			for strings.Contains(list, "<<E") {
				list = g.fill(depth, "%L")
			}
			b.WriteString(list)
		case 'L':
			b.WriteString(g.command(depth-1) + g.pick("; ", "\n") + g.command(depth-1))
		}
	}
	return b.String()
}

func (g *generator) word(depth int) string {
	if depth <= 0 {
		return g.fill(0, "x", "a,b", "'p q'", `"r  s"`, `""`, `\ `, `$'t\tu'`, "$%V", `"$%V"`, `"$@"`, "$*", `"$*"`, "$2", "$#",
			`"${l[@]}"`, "${l[*]}", "${l[1]}", "${#l[@]}", "${#%V}", "f?", "é", `"a\"\$b"`, "$((%N))")
	}
	return g.fill(depth, "%W", "%W", "%W", "${%V:-%W}", "${%V-%W}", "${%V:+%W}", `"${%V:-"$a" z}"`, "${%V#%P}", `"${%V##%P}"`, "${%V%%P}",
		`"${%V%%%P}"`, "${%V/%P/y}", `"${%V//%P/<&>}"`, "${%V:(%N):%N}", `"${l[@]:%N}"`, `"${l[@]/%P/y}"`, "${%V^^}", `"${%V@Q}"`,
		"$(show %W)", `"$(show %W)"`, "k{1,2}%W", "%W/%W", `%W""`)
}

func (g *generator) command(depth int) string {
	if depth <= 0 {
		if g.effect != nil && g.IntN(2) == 0 {
			return g.effect()
		}
		return g.fill(3, "show %W %W", "show %W", "%V=%W", "%V+=%W", "l+=(%W)", "l[%N]=%W", "true", "false", "echo $?", "IFS=, ", "IFS=' ,'", "unset IFS",
			`[ -n "$%V" ]`, "[[ $%V == %P ]]", "((%N))", "((n++))", "set -- %W %W", "shift", `read %V %V <<<"$%V"`, "echo err >&2", "unset %V")
	}
	g.serial++
	name := strconv.Itoa(g.serial)
	return g.fill(depth, "%C", "%C && %C", "%C || %C", "! { %C; }", "{ %L; }", "( %L )", "if %C; then %L; else %C; fi",
		"for i in 1 2; do %C; if %C; then continue; fi; %C; done", "for ((j"+name+" = 0; j"+name+" < 2; j"+name+"++)); do %L; done",
		"while :; do %C; break; %C; done", "case %W in %P) %C;; %P) %C;& *) %C;; esac", "{ %C; } | { read -r line; show \"$line\"; cat; }",
		"f"+name+"() { local a=%W; %C; return; %C; }; f"+name+" %W", "{ %L; } >o"+name+" 2>&1; cat o"+name, "{ %C; } 3>&1 1>&2 2>&3",
		"b=$( %S )", "( set -e; %L; echo on )", "( trap 'echo bye $?' EXIT; %C; exit 3 )", "{ %C; } & wait $!", "cat <( %S )",
		"eval 'echo in'; %C", "{ cat; %C; } <<E"+name+"\n$a \\$b \"$g\"\nE"+name+"\n:")
}

func (g *generator) program() string {
	return "show() { printf '<%s>' \"$@\"; echo; }; : >f1 >f2; a='a b'; b=' ab,,c '; e=; g='f*'; n=1; l=(1 '2 3' ''); set -- p 'q r'\n" +
		g.command(3) + "\n" + g.command(2) + "\nshow \"$a\" \"$b\" \"${l[@]}\""
}
