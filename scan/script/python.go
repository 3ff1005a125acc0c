package script

import (
	"slices"
	"strings"
)

// pythonBlock reads the statements that are indented further than their header.
func (p *parser) pythonBlock(header int32) *node {
	block := p.node(blockNode, "")
	if !p.descend() {
		return block
	}
	defer p.ascend()
	for !p.done() && p.peek(0).indent > header {
		block.kids = append(block.kids, p.pythonStatement())
	}
	return block
}

// logicalLine takes the tokens of one line. Brackets have already swallowed their line breaks.
func (p *parser) logicalLine() *parser {
	rest := p.tokens
	for p.next(); !p.done() && !p.peek(0).first; {
		p.next()
	}
	return p.over(rest[:len(rest)-len(p.tokens)])
}

// clause reads "keyword header: body".
func (p *parser) clause() (header *parser, body *node) {
	indent := p.peek(0).indent
	line := p.logicalLine()
	line.accept("async")
	line.next()
	header = p.over(line.until(":"))
	if line.done() {
		return header, p.pythonBlock(indent)
	}
	return header, line.simpleStatements()
}

func (p *parser) pythonStatement() *node {
	start := p.peek(0)
	continues := func(keyword string) bool { return p.at(keyword) && p.peek(0).indent == start.indent }
	keyword := start
	if start.is("async") {
		keyword = p.peek(1)
	}
	switch {
	case keyword.is("@"):
		return p.decorated()
	case keyword.is("def"):
		header, body := p.clause()
		name := header.primary()
		header.accept("[")
		return p.node(declareNode, "", name, p.function(header.next().inner, body))
	case keyword.is("class"):
		header, body := p.clause()
		return p.node(declareNode, "", header.primary(), p.node(classNode, "", body))
	case keyword.is("if"):
		first := p.node(blockNode, "", nil)
		for last := first; last == first || continues("elif") || continues("else"); {
			otherwise := p.at("else")
			header, body := p.clause()
			if otherwise {
				last.kids[len(last.kids)-1] = body
				break
			}
			n := p.node(ifNode, "", header.expression(), body, nil)
			last.kids[len(last.kids)-1], last = n, n
		}
		return first
	case keyword.is("for"):
		header, body := p.clause()
		return p.node(eachNode, "", p.over(header.until("in")).tuple(), header.tuple(), body)
	case keyword.is("while"):
		header, body := p.clause()
		return p.node(whileNode, "", header.expression(), body)
	case keyword.is("with"):
		header, body := p.clause()
		if len(header.tokens) == 1 && header.at("(") {
			header = p.over(header.next().inner)
		}
		return p.node(blockNode, "", append(header.items((*parser).withItem), body)...)
	case keyword.is("try"):
		_, body := p.clause()
		n := p.node(blockNode, "", body)
		for continues("except") || continues("else") || continues("finally") {
			handles := p.at("except")
			if _, body = p.clause(); handles {
				body = p.node(handlerNode, "", body)
			}
			n.kids = append(n.kids, body)
		}
		return n
	case keyword.is("else"), keyword.is("case", "match") && p.opensBlock():
		_, body := p.clause()
		return p.node(maybeNode, "", body)
	}
	return p.logicalLine().simpleStatements()
}

// opensBlock tells the statements match and case from variables of those names.
func (p *parser) opensBlock() bool {
	ahead := *p
	line := ahead.logicalLine()
	return !line.peek(1).is("=", ".", ":") && slices.ContainsFunc(line.tokens, func(t token) bool { return t.is(":") })
}

// decorated reads a definition whose name will stand for whatever its decorators return.
func (p *parser) decorated() *node {
	for p.at("@") {
		p.logicalLine()
	}
	n := p.pythonStatement()
	if n.kind == declareNode && n.kids[1].kind == functionNode {
		n.kids[1] = p.node(opaqueNode, "", n.kids[1])
	}
	return n
}

func (p *parser) withItem() *node {
	value := p.expression()
	if p.accept("as") {
		return p.node(declareNode, "", p.primary(), value)
	}
	return value
}

func (p *parser) simpleStatements() *node {
	block := p.node(blockNode, "")
	for !p.done() {
		statement := p.over(p.until(";"))
		block.kids = append(block.kids, statement.simpleStatement())
		if !statement.done() {
			block.kids = append(block.kids, p.node(maybeNode, "", statement.items((*parser).expression)...))
		}
	}
	return block
}

func (p *parser) simpleStatement() *node {
	switch {
	case p.accept("import"):
		return p.node(blockNode, "", p.items(func(p *parser) *node { return p.pythonImport("") })...)
	case p.accept("from"):
		module := joinTokens(p.until("import"))
		if p.accept("*") {
			return p.node(importAllNode, module)
		}
		if p.at("(") {
			p = p.over(p.next().inner)
		}
		return p.node(blockNode, "", p.items(func(p *parser) *node { return p.pythonImport(module + ".") })...)
	case p.accept("global", "nonlocal"):
		return p.node(blockNode, "", p.items(func(p *parser) *node { return p.node(outerNode, p.next().text) })...)
	case p.accept("return"):
		return p.node(escapeNode, "return", p.tuple())
	case p.accept("raise"):
		return p.node(escapeNode, "throw", p.tuple())
	case p.accept("break", "continue"):
		return p.node(escapeNode, "break", nil)
	case p.accept("assert"):
		return p.expression()
	case p.accept("del"):
		return p.node(declareNode, "", p.tuple(), nil)
	}
	chain := []*node{p.tuple()}
	if p.accept(":") {
		p.expression() // its type
	}
	for p.accept("=") {
		chain = append(chain, p.tuple())
	}
	n := chain[len(chain)-1]
	for _, target := range chain[:len(chain)-1] {
		n = p.node(declareNode, "", target, n)
	}
	return n
}

// pythonImport reads "name" or "name as alias".
func (p *parser) pythonImport(prefix string) *node {
	name := p.next().text
	for p.accept(".") {
		name += "." + p.next().text
		if len(name) > maxText {
			return nil
		}
	}
	alias, _, _ := strings.Cut(name, ".")
	if p.accept("as") {
		alias = p.next().text
	} else {
		name = alias
	}
	return p.node(declareNode, "", p.node(nameNode, alias), p.node(moduleNode, prefix+name))
}

func joinTokens(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.text)
	}
	return b.String()
}

// tuple reads an expression, or several with commas and no brackets.
func (p *parser) tuple() *node {
	first := p.expression()
	if !p.at(",") {
		return first
	}
	list := p.node(listNode, "", first)
	for p.accept(",") && !p.done() && !p.at("=") {
		list.kids = append(list.kids, p.expression())
	}
	return list
}

// comprehension reads the clauses that follow an element, as loops and branches around it.
func (p *parser) comprehension(element *node) *node {
	if !p.at("for", "if") || !p.descend() {
		return element
	}
	defer p.ascend()
	if p.next().is("if") {
		return p.node(ifNode, "", p.binary(1), p.comprehension(element), nil)
	}
	return p.node(eachNode, "", p.over(p.until("in")).tuple(), p.binary(1), p.comprehension(element))
}

func (p *parser) lambda() *node {
	parameters := p.until(":")
	return p.function(parameters, p.node(escapeNode, "return", p.expression()))
}

func (p *parser) dictionaryEntry() *node {
	if p.peek(0).kind == stringToken && p.peek(1).is(":") {
		key := p.next().text
		p.next()
		return p.node(pairNode, key, p.expression())
	}
	key := p.expression()
	if p.accept(":") {
		return p.node(opaqueNode, "", key, p.expression())
	}
	return key
}
