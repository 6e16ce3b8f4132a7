package draw

import (
	"bytes"
	"fmt"
	"strconv"
)

// dotColumns is the width of the longest label in DOT.
const dotColumns = 72

var dotEdges = map[EdgeKind]string{
	Call:    `,style=dashed,dir=both,color="#2f6fde"`,
	Throw:   `,style=bold,arrowhead=diamond,color="#c2410c"`,
	Message: `,style=dotted,penwidth=2,arrowhead=empty,color="#8b3fd9"`,
	Closure: `,style=dotted,arrowhead=none,color="#8a93a3"`,
}

var dotFills = map[State]string{"": "white", Covered: "#e6f6ec", Missed: "#fdeaea", Dead: "#eeeeee"}

// DOT returns the view in the language of Graphviz. Each node has its ID as id, and its kind as class.
func (v *View) DOT() []byte {
	var out bytes.Buffer
	out.WriteString("digraph flowgraph {\n\tfontname=\"monospace\"\n\tnode [shape=plain,fontname=\"monospace\",fontsize=11]\n")
	names := map[string]string{} // of nodes and rows, in DOT
	members := map[string][]*Node{}
	for i := range v.Nodes {
		n := &v.Nodes[i]
		names[n.ID] = "n" + strconv.Itoa(i+1)
		members[n.Frame] = append(members[n.Frame], n)
		for j, row := range n.Rows {
			names[row.ID] = fmt.Sprintf("%s:r%d:e", names[n.ID], j+1)
		}
	}
	for i, frame := range v.Frames {
		fmt.Fprintf(&out, "\tsubgraph cluster%d {\n\t\tlabel=<%s>\n\t\tcolor=gray\n", i+1, escape(frame.Label))
		for _, n := range members[frame.ID] {
			fmt.Fprintf(&out, "\t\t%s %s\n", names[n.ID], n.dot())
		}
		out.WriteString("\t}\n")
	}
	for _, n := range members[""] {
		fmt.Fprintf(&out, "\t%s %s\n", names[n.ID], n.dot())
	}
	for _, e := range v.Edges {
		fmt.Fprintf(&out, "\t%s -> %s [class=%s%s]\n", names[e.From], names[e.To], e.Kind, dotEdges[e.Kind])
	}
	out.WriteString("}\n")
	return out.Bytes()
}

// dot returns the attributes of a node.
func (n *Node) dot() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, `[id="%s",class=%s,label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4">`, escape(n.ID), n.Kind)
	fmt.Fprintf(&out, `<tr><td bgcolor="%s">%s</td></tr>`, dotFills[n.State], escape(shorten(n.Label, dotColumns)))
	for i, row := range n.Rows {
		fmt.Fprintf(&out, `<tr><td port="r%d" align="left" bgcolor="%s">%s</td></tr>`, i+1, dotFills[row.State], escape(shorten(row.Label, dotColumns)))
	}
	out.WriteString("</table>>]")
	return out.Bytes()
}
