package script

func (p *parser) javascriptStatements() []*node {
	var hoisted, rest []*node
	for !p.done() {
		n := p.javascriptStatement()
		if n != nil && n.kind == functionNode && n.text != "" {
			hoisted = append(hoisted, p.node(declareNode, "", p.node(nameNode, n.text), n))
		} else {
			rest = append(rest, n)
		}
	}
	return append(hoisted, rest...)
}

func (p *parser) javascriptBlock(group token) *node {
	return p.node(scopeNode, "", p.over(group.inner).javascriptStatements()...)
}

func (p *parser) javascriptStatement() *node {
	if !p.descend() {
		return nil
	}
	defer p.ascend()
	if p.accept("export") {
		p.accept("default")
	}
	switch {
	case p.accept(";"):
		return nil
	case p.at("{"):
		return p.javascriptBlock(p.next())
	case p.at("function"), p.at("async") && p.peek(1).is("function"):
		return p.javascriptDefinition()
	case p.at("class"):
		return p.node(declareNode, "", p.node(nameNode, p.peek(1).text), p.javascriptDefinition())
	case p.accept("if"):
		n := p.node(ifNode, "", p.parenthesized(p.next()), p.javascriptStatement(), nil)
		if p.accept("else") {
			n.kids[2] = p.javascriptStatement()
		}
		return n
	case p.accept("for"):
		p.accept("await")
		return p.javascriptFor(p.over(p.next().inner))
	case p.accept("while"):
		return p.node(whileNode, "", p.parenthesized(p.next()), p.javascriptStatement())
	case p.accept("do"):
		n := p.node(whileNode, "", p.node(nameNode, "true"), p.javascriptStatement())
		if p.accept("while") {
			n = p.node(blockNode, "", n, p.parenthesized(p.next()))
		}
		return n
	case p.accept("switch"):
		// Like a loop, it may not run, and break leaves it.
		return p.node(whileNode, "", p.node(opaqueNode, "", p.parenthesized(p.next())), p.javascriptStatement())
	case p.accept("case"):
		p.until(":")
		return nil
	case p.peek(0).kind == nameToken && p.peek(1).is(":"):
		p.until(":")
		return nil
	case p.accept("try", "finally"):
		return p.javascriptStatement()
	case p.accept("catch"):
		p.accept("(")
		return p.node(handlerNode, "", p.javascriptStatement())
	}
	n := p.javascriptSimple()
	for p.accept(",") {
		n = p.node(blockNode, "", n, p.expression())
	}
	for !p.accept(";") && !p.atLineEnd() && !p.at("else") {
		n = p.node(maybeNode, "", n, p.expression())
		p.accept(",")
	}
	return n
}

func (p *parser) atLineEnd() bool { return p.done() || p.peek(0).first }

func (p *parser) javascriptSimple() *node {
	switch {
	case p.at("import") && !p.peek(1).is("(", "."):
		p.next()
		return p.javascriptImport()
	case p.accept("const", "let", "var"):
		block := p.node(blockNode, "")
		for more := true; more; more = p.accept(",") {
			n := p.node(declareNode, "", p.primary(), nil)
			if p.accept(":") {
				p.skipType()
			}
			if p.accept("=") {
				n.kids[1] = p.expression()
			}
			block.kids = append(block.kids, n)
		}
		return block
	case p.at("return", "throw", "break", "continue"):
		n := p.node(escapeNode, p.next().text, nil)
		if !p.atLineEnd() {
			n.kids[0] = p.expression()
		}
		return n
	}
	return p.expression()
}

func (p *parser) javascriptFor(header *parser) *node {
	ahead := *header
	ahead.accept("const", "let", "var")
	if ahead.peek(1).is("of", "in") {
		target := ahead.primary()
		keys := ahead.next().is("in")
		sequence := ahead.expression()
		if keys {
			sequence = p.node(opaqueNode, "", sequence)
		}
		return p.node(scopeNode, "", p.node(eachNode, "", target, sequence, p.javascriptStatement()))
	}
	start, condition := header.javascriptStatement(), header.javascriptStatement()
	body := p.node(blockNode, "", p.javascriptStatement(), header.javascriptStatement())
	return p.node(scopeNode, "", start, p.node(whileNode, "", condition, body))
}

func (p *parser) javascriptImport() *node {
	if p.peek(1).is("=") { // TypeScript's import x = require("x")
		return p.expression()
	}
	var targets []*node
	for !p.done() && p.peek(0).kind != stringToken {
		if t := p.next(); t.is("{") {
			targets = append(targets, p.node(objectNode, "", p.over(t.inner).items((*parser).importedName)...))
		} else if t.kind == nameToken && !t.is("as", "from", "type") {
			targets = append(targets, p.node(nameNode, t.text))
		}
	}
	module := p.node(moduleNode, javascriptModule(p.next().text))
	block := p.node(blockNode, "")
	for _, target := range targets {
		block.kids = append(block.kids, p.node(declareNode, "", target, module))
	}
	return block
}

func (p *parser) importedName() *node {
	name := p.next().text
	alias := name
	if p.accept("as") {
		alias = p.next().text
	}
	return p.node(pairNode, name, p.node(nameNode, alias))
}

// javascriptDefinition reads a function or a class, if one starts here.
func (p *parser) javascriptDefinition() *node {
	if p.at("async") && (p.peek(1).is("function", "(") || p.peek(2).is("=>")) {
		p.next()
	}
	switch {
	case p.accept("function"):
		p.accept("*")
		name := ""
		if p.peek(0).kind == nameToken {
			name = p.next().text
		}
		n := p.method()
		n.text = name
		return n
	case p.accept("class"):
		for !p.done() && !p.at("{") {
			p.next()
		}
		return p.node(classNode, "", p.over(p.next().inner).classMembers()...)
	case p.peek(0).kind == nameToken && p.peek(1).is("=>"):
		return p.arrow(p.until("=>"))
	case p.at("(") && p.peek(1).is("=>", ":"):
		ahead := *p
		parameters := ahead.next().inner
		if ahead.accept(":") {
			ahead.skipType()
		}
		if ahead.accept("=>") {
			*p = ahead
			return p.arrow(parameters)
		}
	}
	return nil
}

func (p *parser) arrow(parameters []token) *node {
	if p.at("{") {
		return p.function(parameters, p.javascriptBlock(p.next()))
	}
	return p.function(parameters, p.node(escapeNode, "return", p.expression()))
}

// method reads "<types>(parameters): type { body }".
func (p *parser) method() *node {
	p.skipTypeArguments()
	parameters := p.next().inner
	if p.accept(":") {
		p.skipType()
	}
	if !p.at("{") {
		return p.function(parameters, nil)
	}
	return p.function(parameters, p.javascriptBlock(p.next()))
}

func (p *parser) classMembers() []*node {
	var members []*node
	for !p.done() {
		name := p.node(nameNode, p.next().text)
		if p.accept(":") {
			p.skipType()
		}
		if p.at("(", "<") {
			members = append(members, p.node(declareNode, "", name, p.method()))
		} else if p.accept("=") {
			members = append(members, p.node(declareNode, "", name, p.node(maybeNode, "", p.expression())))
		}
	}
	return members
}

// property reads one entry of an object, or of a pattern that takes one apart.
func (p *parser) property() *node {
	if p.at("...") {
		return p.expression()
	}
	for p.at("async", "get", "set", "*") && p.peek(1).kind == nameToken {
		p.next()
	}
	key := p.peek(0).text
	switch {
	case p.peek(1).is(":"):
		p.until(":")
	case p.peek(1).is("(", "<"):
		p.next()
		return p.node(pairNode, key, p.method())
	}
	return p.node(pairNode, key, p.expression())
}

// skipType passes a TypeScript type.
func (p *parser) skipType() {
	for range maxDepth {
		p.accept("typeof", "keyof", "readonly", "|")
		p.next()
		p.skipTypeArguments()
		for !p.atLineEnd() && p.at("[") {
			p.next()
		}
		if !p.accept("|", "&", ".", "is") {
			return
		}
	}
}

func (p *parser) skipTypeArguments() {
	if !p.at("<") {
		return
	}
	for n, open := 0, 0; n < min(len(p.tokens), maxDepth); n++ {
		if p.tokens[n].is("<") {
			open++
		} else if p.tokens[n].is(">") {
			open--
		}
		if open == 0 {
			p.tokens = p.tokens[n+1:]
			return
		}
	}
}
