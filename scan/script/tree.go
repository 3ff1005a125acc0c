package script

// A node is a statement or an expression of either language.
type node struct {
	kind nodeKind
	line int32
	text string
	kids []*node // a nil kid is a part that is absent
}

type nodeKind uint8

// The kinds of node, each with the meaning of its text and kids.
const (
	opaqueNode    nodeKind = iota // kids run; the value is unknown
	nameNode                      // text
	moduleNode                    // text is a dotted name that was imported
	stringNode                    // text
	numberNode                    // text
	templateNode                  // kids are joined
	listNode                      // kids
	objectNode                    // kids are pairs and spreads
	pairNode                      // text is a key or keyword; value
	spreadNode                    // text is the operator; value
	memberNode                    // object, key
	callNode                      // function, arguments...
	taggedNode                    // function, template
	binaryNode                    // text is the operator; left, right
	notNode                       // value
	functionNode                  // text is the name of a hoisted one; parameters, body
	classNode                     // kids are its members' definitions
	assignNode                    // target, value; as a target itself, target and default
	declareNode                   // like assignNode, but makes its variables in the current scope
	outerNode                     // text names a variable of an enclosing scope
	importAllNode                 // text is a module
	blockNode                     // kids run in order; the value is the last one's
	scopeNode                     // a block with its own variables
	ifNode                        // condition, then, else
	eachNode                      // target, sequence, body
	whileNode                     // condition, body
	maybeNode                     // kids may or may not run
	handlerNode                   // kids run after a failure
	escapeNode                    // text is return, break or throw; value
)
