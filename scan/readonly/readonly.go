// Package readonly recognizes command lines that certainly change nothing, so
// that no model needs to be asked about them. Whatever it is unsure of is not read-only.
package readonly

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Line reports whether every command in text only reads, or is excused. excused
// is asked about the others, if all their words are known in advance. defines
// reports whether a name is a function or an alias.
func Line(text string, defines func(name string) bool, excused func(argv []string) bool) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			argv, complete := knownWords(node.Args)
			if len(argv) == 0 || len(node.Assigns) > 0 || defines(argv[0]) {
				return false // a variable such as PATH or GIT_PAGER changes what runs
			}
			if !reads(argv, complete) && (!complete || !excused(argv)) {
				return false
			}
		case *syntax.Redirect:
			if !harmless(node) {
				return false
			}
		case *syntax.WordIter:
			if node.Name.Value != strings.ToLower(node.Name.Value) {
				return false // for PATH in …
			}
		case *syntax.ParamExp:
			if !plain(node) {
				return false
			}
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.CoprocClause, *syntax.TestClause,
			*syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			return false // arithmetic, also in [[ ]], runs the substitutions in a variable's value
		}
	}
	return true
}

// plain reports whether an expansion neither assigns nor evaluates anything.
func plain(p *syntax.ParamExp) bool {
	if p.Excl || p.Index != nil || p.Slice != nil {
		return false
	}
	return p.Exp == nil || !slices.Contains([]syntax.ParExpOperator{syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.OtherParamOps}, p.Exp.Op)
}

func harmless(r *syntax.Redirect) bool {
	if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
		return false // {name}< assigns a variable
	}
	target, known := knownWord(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	case syntax.RdrIn:
		return known && !strings.HasPrefix(target, "/dev/tcp/") && !strings.HasPrefix(target, "/dev/udp/")
	case syntax.DplIn, syntax.DplOut:
		return target == "1" || target == "2" || target == "-"
	}
	return target == "/dev/null"
}

// knownWords returns the values of the leading words that are known in advance.
func knownWords(words []*syntax.Word) (values []string, complete bool) {
	for _, word := range words {
		value, known := knownWord(word)
		if !known {
			return values, false
		}
		values = append(values, value)
	}
	return values, true
}

func knownWord(word *syntax.Word) (value string, known bool) {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			return "", false
		}
	}
	for _, part := range word.Parts {
		// A glob or braces can produce an option. A lone [ is the test command.
		if lit, ok := part.(*syntax.Lit); ok && strings.ContainsAny(lit.Value, "*?{]") && word.Lit() != "]" {
			return "", false
		}
	}
	fields, err := expand.Fields(&expand.Config{}, word)
	if err != nil || len(fields) != 1 {
		return "", false
	}
	return fields[0], true
}
