package draw

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"

	"erlflow/erlparse/scan"
	"erlflow/flowgraph/draw/layout"
)

// Stylesheet styles the SVG. A page that inlines a picture can use it in place
// of the picture's own copy, and set its colours by CSS variables.
//
//go:embed graph.css
var Stylesheet string

// variable matches a CSS variable with its default, for the viewers that know no variables.
var variable = regexp.MustCompile(`var\(--[a-z-]+, ([^)]+)\)`)

const margin = 16

// outline keeps a shape readable in the viewers that know no stylesheets.
const outline = `fill="none" stroke="gray"`

const markers = `<defs>
<marker id="head-neighborhood" class="neighborhood" viewBox="0 0 8 8" refX="7.5" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 .5 8 4 0 7.5z"/></marker>
<marker id="head-call" class="call" viewBox="0 0 8 8" refX="7.5" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 .5 8 4 0 7.5z"/></marker>
<marker id="tail-call" class="call" viewBox="0 0 8 8" refX=".5" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M8 .5 0 4 8 7.5z"/></marker>
<marker id="head-throw" class="throw" viewBox="0 0 12 8" refX="11.5" refY="4" markerWidth="13" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 4 6 0 12 4 6 8z"/></marker>
<marker id="head-message" class="message" viewBox="0 0 8 8" refX="7.5" refY="4" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><circle cx="4" cy="4" r="3.6"/></marker>
</defs>
`

// SVG lays the view out, and draws it. Frames, nodes and rows have their IDs
// as data-id, and edges their index in v.Edges as data-edge.
func (v *View) SVG(ctx context.Context, engine *layout.Engine) ([]byte, error) {
	a := v.arrange()
	placed, err := engine.LayOut(ctx, &a.Graph)
	if err != nil {
		return nil, err
	}
	var c canvas
	width, height := placed.Size.X+2*margin, placed.Size.Y+2*margin
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="flowgraph" font-family="monospace" font-size="12" width="%.0f" height="%.0f" viewBox="%d %d %.0f %.0f">`+"\n",
		width, height, -margin, -margin, width, height)
	c.printf("<style>\n%s</style>\n%s", variable.ReplaceAllString(Stylesheet, "$1"), markers)
	for i, frame := range v.Frames {
		r := placed.Groups[i]
		c.printf(`<g class="frame" data-id="%s"><rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="10" `+outline+`/><text x="%.0f" y="%.0f">%s</text></g>`+"\n",
			escape(frame.ID), r.Min.X, r.Min.Y, r.Max.X-r.Min.X, r.Max.Y-r.Min.Y, r.Min.X+14, r.Min.Y+22,
			escape(shorten(frame.Label, int((r.Max.X-r.Min.X-20)/columnWidth))))
	}

	index := map[*Edge]int{}
	for i := range v.Edges {
		index[&v.Edges[i]] = i
	}
	for i, w := range a.connectors {
		curve := slices.Clone(placed.Connectors[i])
		if w.backward {
			slices.Reverse(curve)
		}
		c.edge(w.Edge, index[w.Edge], curve)
	}
	straight := func(e *Edge, from, to layout.Point) {
		middle := layout.Point{X: (from.X + to.X) / 2, Y: (from.Y + to.Y) / 2}
		c.edge(e, index[e], []layout.Point{from, middle, middle, to})
	}
	for i, stack := range a.stacks {
		at := placed.Boxes[i]
		width := a.Boxes[i].Width
		for _, n := range stack {
			c.node(n, at, width)
			if far := a.beside[n]; far.Node != nil {
				x, y := at.X+float64(width), at.Y+nodeHeight/2
				straight(far.edge, layout.Point{X: x, Y: y}, layout.Point{X: x + spaceBeside, Y: y})
				c.node(far.Node, layout.Point{X: x + spaceBeside, Y: at.Y}, widthOf(far.Label))
			}
			at.Y += float64(nodeHeight + len(n.Rows)*rowHeight + spaceBelow)
			if next := a.below[n]; next.Node != nil {
				x := at.X + float64(width/2)
				straight(next.edge, layout.Point{X: x, Y: at.Y - spaceBelow}, layout.Point{X: x, Y: at.Y})
			}
		}
	}
	c.printf("</svg>\n")
	return c.Bytes(), nil
}

type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *canvas) edge(e *Edge, index int, curve []layout.Point) {
	path := fmt.Appendf(nil, "M%.1f %.1fC", curve[0].X, curve[0].Y)
	for _, p := range curve[1:] {
		path = fmt.Appendf(path, " %.1f %.1f", p.X, p.Y)
	}
	c.printf(`<g class="edge %s%s" data-edge="%d"><path d="%s" `+outline, e.Kind, class(e.Doubtful, "doubtful"), index, path)
	if e.Kind == Call {
		c.printf(` marker-start="url(#tail-call)"`)
	}
	if e.Kind != Closure {
		c.printf(` marker-end="url(#head-%s)"`, e.Kind)
	}
	c.printf("/>")
	if e.Target != "" {
		c.printf(`<title>%s</title><path class="reach" d="%s" fill="none"/>`, e.Kind, path)
	}
	c.printf("</g>\n")
}

func (c *canvas) node(n *Node, at layout.Point, width int) {
	c.printf(`<g class="node %s%s%s" transform="translate(%.0f %.0f)">`, n.Kind, class(n.State != "", string(n.State)), class(n.Tail, "tail"), at.X, at.Y)
	c.printf(`<rect class="body" width="%d" height="%d" rx="6" `+outline+`/>`, width, nodeHeight+len(n.Rows)*rowHeight)
	c.cell(Row{ID: n.ID, Label: n.Label, State: n.State, Hidden: n.Hidden}, "head", 0, width, nodeHeight)
	for i, row := range n.Rows {
		y := nodeHeight + i*rowHeight
		c.printf(`<path class="rule" d="M0 %dh%d"/>`, y, width)
		c.cell(row, "row", y, width, rowHeight)
	}
	c.printf("</g>\n")
}

// cell draws a row, or the head of a node.
func (c *canvas) cell(row Row, part string, y, width, height int) {
	c.printf(`<g class="cell %s%s%s" data-id="%s"><title>%s</title>`,
		part, class(row.State != "", string(row.State)), class(row.Hidden > 0, "folded"), escape(row.ID), escape(row.Label))
	c.printf(`<rect x="1" y="%d" width="%d" height="%d" rx="5" fill="none"/><text x="%d" y="%d">`, y+1, width-2, height-2, padding, y+height/2+4)
	text := shorten(row.Label, columns)
	if row.Hidden > 0 {
		c.WriteString(escape(text))
	} else {
		c.code(text)
	}
	c.printf("</text>")
	x, middle := width-markWidth-4, y+height/2
	switch row.State {
	case Covered:
		c.printf(`<path class="mark" d="M%d %dl3 3 5-6"/>`, x, middle)
	case Missed:
		c.printf(`<path class="mark" d="M%d %dl6 6m0-6l-6 6"/>`, x+1, middle-3)
	}
	c.printf("</g>")
}

// code writes Erlang with its words in colour.
func (c *canvas) code(text string) {
	done := 0
	for token := range scan.All(text, dialect) {
		if class := TokenClass(token.Kind); class != "" {
			c.printf(`%s<tspan class="%s">%s</tspan>`, escape(text[done:token.Start]), class, escape(text[token.Start:token.End]))
			done = int(token.End)
		}
	}
	c.WriteString(escape(text[done:]))
}

// TokenClass returns the CSS class that colours a kind of token, or "" for plain text.
func TokenClass(kind scan.Kind) string {
	switch {
	case kind.IsKeyword():
		return "keyword"
	case kind == scan.Var:
		return "variable"
	case kind == scan.Comment:
		return "comment"
	case kind == scan.String || kind == scan.Sigil:
		return "string"
	case kind == scan.Integer || kind == scan.Float || kind == scan.Char:
		return "number"
	}
	return ""
}

func class(on bool, name string) string {
	if on {
		return " " + name
	}
	return ""
}
