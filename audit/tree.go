package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Node is a record with everything that ran because of it. Where commands came
// through something that has no record, such as a substitution, Via names it.
type Node struct {
	*Record
	Via      *Frame  `json:"via,omitempty"` // with the file and line from which it was entered
	Children []*Node `json:"children,omitempty"`
}

// Tree nests records, given oldest first, by their parents and origins.
func Tree(records []*Record) []*Node {
	t := treeBuilder{byID: map[string]*Node{}, calls: map[call]*Node{}}
	for _, r := range records {
		node := &Node{Record: r}
		base := t.byID[r.Parent]
		if base == nil {
			base = &t.root
		}
		parent := t.container(base, r.Origin)
		parent.Children = append(parent.Children, node)
		t.byID[r.ID] = node
		if len(r.Argv) > 0 && r.Type != TypeFiles {
			t.calls[callAt(base, r.Origin, r.Argv[0])] = node
		}
	}
	return t.root.Children
}

type treeBuilder struct {
	root  Node
	byID  map[string]*Node
	calls map[call]*Node // the latest of each
}

// A call is a command that others may come through: a function, source or eval.
type call struct {
	base       *Node
	site, name string
}

func callAt(base *Node, site Origin, name string) call {
	if name == "." {
		name = "source"
	}
	return call{base, fmt.Sprint(site), path.Base(name)}
}

// container returns the node that stands for the innermost frame of an origin.
func (t *treeBuilder) container(base *Node, origin Origin) *Node {
	if len(origin) == 0 || origin[0].Kind == "main" || origin[0].Kind == "process" {
		return base // the Parent of a program's child is exact
	}
	frame, site := origin[0], origin[1:]
	name := frame.Name
	if frame.Kind == "source" || frame.Kind == "eval" {
		name = frame.Kind
	}
	if node := t.calls[callAt(base, site, name)]; node != nil {
		return node
	}
	parent := t.container(base, site)
	via := Frame{Kind: frame.Kind, Name: frame.Name}
	if len(site) > 0 {
		via.File, via.Line = site[0].File, site[0].Line
	}
	if n := len(parent.Children); n == 0 || parent.Children[n-1].Via == nil || *parent.Children[n-1].Via != via {
		parent.Children = append(parent.Children, &Node{Via: &via})
	}
	return parent.Children[len(parent.Children)-1]
}

// label gives the node's command, and its place and outcome as far as it has them.
func (n *Node) label() (what string, facts []string) {
	if n.Via != nil {
		what = Printable(strings.TrimSpace(n.Via.Kind + " " + n.Via.Name))
		return "(" + what + ")", present(n.Via.place())
	}
	return n.What(), present(n.where(), n.outcome(), n.took())
}

func present(facts ...string) []string {
	return slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
}

// drawTree draws nodes and their children for a terminal.
func drawTree(out *strings.Builder, nodes []*Node, indent string) {
	for i, n := range nodes {
		branch, below := "├─ ", "│  "
		if i == len(nodes)-1 {
			branch, below = "└─ ", "   "
		}
		what, facts := n.label()
		fmt.Fprintf(out, "%s%s%s", indent, branch, shorten(what))
		if len(facts) > 0 {
			fmt.Fprintf(out, "  [%s]", strings.Join(facts, ", "))
		}
		out.WriteByte('\n')
		if n.Record != nil {
			for _, detail := range n.details() {
				fmt.Fprintf(out, "%s%s· %s\n", indent, below, shorten(detail))
			}
		}
		drawTree(out, n.Children, indent+below)
	}
}
