package script

import "slices"

// A parser reads the tokens of one bracket, or of the whole script. It reports no
// errors: what it cannot place is kept as code that may or may not run.
type parser struct {
	python bool
	tokens []token
	depth  int
	line   int32 // of the last token taken
}

func parse(language Language, source string, line int32) *node {
	p := parser{python: language == Python}
	p.tokens = tokenize(p.python, source, line)
	if p.python {
		return p.pythonBlock(-1)
	}
	return p.node(blockNode, "", p.javascriptStatements()...)
}

func (p *parser) node(kind nodeKind, text string, kids ...*node) *node {
	return &node{kind: kind, line: p.line, text: text, kids: kids}
}

func (p *parser) over(tokens []token) *parser {
	return &parser{python: p.python, tokens: tokens, depth: p.depth + 1, line: p.line}
}

func (p *parser) done() bool { return len(p.tokens) == 0 }

func (p *parser) peek(n int) token {
	if n < len(p.tokens) {
		return p.tokens[n]
	}
	return token{}
}

func (p *parser) next() token {
	t := p.peek(0)
	if !p.done() {
		p.tokens, p.line = p.tokens[1:], t.line
	}
	return t
}

// is reports whether t is one of these words, operators or opening brackets.
func (t token) is(texts ...string) bool {
	return t.kind != stringToken && slices.Contains(texts, t.text)
}

func (p *parser) at(texts ...string) bool { return p.peek(0).is(texts...) }

func (p *parser) accept(texts ...string) bool {
	found := p.at(texts...)
	if found {
		p.next()
	}
	return found
}

// descend guards recursion that no bracket bounds. After true, the caller must call ascend.
func (p *parser) descend() bool {
	if p.depth >= maxDepth {
		p.next()
		return false
	}
	p.depth++
	return true
}

func (p *parser) ascend() { p.depth-- }

// items reads all that is left as a list separated by commas.
func (p *parser) items(item func(*parser) *node) []*node {
	var list []*node
	for !p.done() {
		if p.accept(",") {
			list = append(list, nil)
			continue
		}
		n := item(p)
		if p.python && p.at("for") {
			n = p.node(spreadNode, "", p.node(scopeNode, "", p.comprehension(n)))
		}
		if !p.done() && !p.at(",") {
			// A slice, or something unknown.
			n = p.node(maybeNode, "", n)
			for !p.done() && !p.at(",") {
				if !p.accept("for", "in", ":", ";") {
					n.kids = append(n.kids, p.expression())
				}
			}
			n = p.node(spreadNode, "", n)
		}
		list = append(list, n)
		p.accept(",")
	}
	return list
}

func (p *parser) argument() *node {
	if p.python && p.peek(0).kind == nameToken && p.peek(1).is("=") {
		name := p.next().text
		p.next()
		return p.node(pairNode, name, p.expression())
	}
	return p.expression()
}

func (p *parser) expression() *node {
	if !p.descend() {
		return nil
	}
	defer p.ascend()
	left := p.binary(1)
	switch {
	case p.python && p.accept("if"):
		condition := p.binary(1)
		if !p.accept("else") {
			return p.node(maybeNode, "", left, condition)
		}
		return p.node(ifNode, "", condition, left, p.expression())
	case !p.python && p.accept("?"):
		then := p.expression()
		p.accept(":")
		return p.node(ifNode, "", left, then, p.expression())
	case p.accept(":="):
		return p.node(declareNode, "", left, p.expression())
	case !p.python && p.accept("="):
		return p.node(assignNode, "", left, p.expression())
	case p.at("+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "**=", "//=", "??=", "||=", "&&="):
		op := p.next().text
		return p.node(assignNode, "", left, p.node(binaryNode, op[:len(op)-1], left, p.expression()))
	}
	return left
}

const comparison = 3

func (p *parser) precedence() int {
	t := p.peek(0)
	if t.kind != operatorToken && t.kind != nameToken {
		return 0
	}
	switch t.text {
	case "||", "??", "or":
		return 1
	case "&&", "and":
		return 2
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "is", "not", "instanceof":
		return comparison
	case "|", "&", "^":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "//", "%", "**":
		return 6
	}
	return 0
}

func (p *parser) binary(lowest int) *node {
	left := p.unary()
	for level := p.precedence(); level >= lowest; level = p.precedence() {
		op := p.next().text
		negated := op == "not" && p.accept("in") || op == "is" && p.accept("not")
		switch op {
		case "not":
			op = "in"
		case "is", "===":
			op = "=="
		case "!=", "!==":
			op, negated = "==", true
		case "or":
			op = "||"
		case "and":
			op = "&&"
		}
		left = p.node(binaryNode, op, left, p.binary(level+1))
		if negated {
			left = p.node(notNode, "", left)
		}
	}
	return left
}

func (p *parser) unary() *node {
	if !p.descend() {
		return nil
	}
	defer p.ascend()
	switch {
	case p.python && p.accept("not"):
		return p.node(notNode, "", p.binary(comparison))
	case p.accept("!"):
		return p.node(notNode, "", p.unary())
	case p.accept("await"), !p.python && p.accept("new", "void"):
		return p.unary()
	case p.python && p.at("*", "**"), !p.python && p.at("..."):
		return p.node(spreadNode, p.next().text, p.binary(1))
	case p.accept("yield"):
		p.accept("from")
		return p.node(maybeNode, "", p.node(escapeNode, "return", p.unary()))
	case p.accept("++", "--"):
		return p.node(assignNode, "", p.unary(), nil)
	case p.accept("-", "+", "~", "<", ">"), !p.python && p.accept("typeof", "delete"):
		return p.node(opaqueNode, "", p.unary())
	}
	return p.suffixes(p.primary())
}

func (p *parser) suffixes(n *node) *node {
	for {
		switch t := p.peek(0); {
		case t.is(".", "?."):
			p.next()
			if p.peek(0).kind == nameToken {
				n = p.node(memberNode, "", n, p.node(stringNode, p.next().text))
			}
		case t.is("("):
			p.next()
			n = p.node(callNode, "", append([]*node{n}, p.over(t.inner).items((*parser).argument)...)...)
		case t.is("["):
			p.next()
			n = p.node(memberNode, "", n, p.parenthesized(t))
		case p.python:
			return n
		case t.kind == templateToken:
			p.next()
			n = p.node(taggedNode, "", n, p.template(t))
		case t.first:
			return n
		case p.accept("++", "--"):
			n = p.node(assignNode, "", n, nil)
		case p.accept("as", "satisfies"):
			p.skipType()
		case !p.accept("!"):
			return n
		}
	}
}

func (p *parser) primary() *node {
	if p.python && p.accept("lambda") {
		return p.lambda()
	}
	if !p.python {
		if n := p.javascriptDefinition(); n != nil {
			return n
		}
	}
	if p.at(",", ";") {
		return nil
	}
	switch t := p.next(); {
	case t.kind == nameToken:
		return p.node(nameNode, t.text)
	case t.kind == numberToken:
		return p.node(numberNode, t.text)
	case t.kind == stringToken || t.kind == templateToken:
		n := p.template(t)
		for p.python && (p.peek(0).kind == stringToken || p.peek(0).kind == templateToken) {
			n.kids = append(n.kids, p.template(p.next()))
		}
		return n
	case t.is("("):
		return p.parenthesized(t)
	case t.is("["):
		return p.node(listNode, "", p.over(t.inner).items((*parser).expression)...)
	case t.is("{") && p.python:
		return p.node(objectNode, "", p.over(t.inner).items((*parser).dictionaryEntry)...)
	case t.is("{"):
		return p.node(objectNode, "", p.over(t.inner).items((*parser).property)...)
	}
	return nil
}

func (p *parser) parenthesized(group token) *node {
	items := p.over(group.inner).items((*parser).expression)
	if p.python && (len(items) != 1 || group.inner[len(group.inner)-1].is(",")) {
		return p.node(listNode, "", items...)
	}
	return p.node(blockNode, "", items...)
}

// template makes a node of a string or a template, whose literal parts are its stringNodes.
func (p *parser) template(t token) *node {
	n := p.node(templateNode, "")
	if t.kind == stringToken {
		t.inner = []token{t}
	}
	for _, part := range t.inner {
		if part.kind == stringToken {
			n.kids = append(n.kids, p.node(stringNode, part.text))
		} else {
			n.kids = append(n.kids, p.parenthesized(part))
		}
	}
	return n
}

// parameter reads one parameter of a function, as a target to assign to.
func (p *parser) parameter() *node {
	for !p.python && p.at("private", "public", "protected", "readonly") && p.peek(1).kind == nameToken {
		p.next()
	}
	var target *node
	switch {
	case p.accept("**", "/"), p.at("*") && p.peek(1).is(","):
		p.accept("*")
		target = p.node(pairNode, "", p.primary()) // takes no positional argument
	case p.accept("*", "..."):
		target = p.node(spreadNode, "", p.primary())
	default:
		target = p.primary()
	}
	for !p.done() && !p.at("=", ",") {
		p.next() // its type
	}
	if p.accept("=") {
		return p.node(assignNode, "", target, p.expression())
	}
	return target
}

func (p *parser) function(parameters []token, body *node) *node {
	return p.node(functionNode, "", p.node(listNode, "", p.over(parameters).items((*parser).parameter)...), body)
}

// until takes the tokens before the first of these, and drops that one.
func (p *parser) until(texts ...string) []token {
	rest := p.tokens
	for !p.done() && !p.at(texts...) {
		p.next()
	}
	taken := rest[:len(rest)-len(p.tokens)]
	p.next()
	return taken
}
