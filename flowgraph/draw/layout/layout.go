// Package layout places boxes and routes the wires between them, with Graphviz.
//
// A [Graph] holds sizes and no text. So nothing that a user wrote reaches
// Graphviz, and a drawing whose labels or colours change needs no new layout.
//
// Graphviz cannot be cancelled, leaks, and stalls the collector, so each layout
// runs in a child process: this same program, which importing the package
// prepares for that role.
package layout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Graph is laid out from left to right.
type Graph struct {
	Boxes  []Box
	Wires  []Wire
	Groups int
}

// A Box is a stack of cells.
type Box struct {
	Width int
	Cells []int // their heights
	Group int   // from 1; 0 for none
}

// A Port is the middle of a cell's side.
type Port struct{ Box, Cell int }

// A Wire leaves the right of one cell. It enters the left of another, or the
// right if both are in one box.
type Wire struct {
	From, To Port
	Weight   int // how much it matters that the wire is short and straight
}

// A Point is measured from the top left.
type Point struct{ X, Y float64 }

// A Rect is an area.
type Rect struct{ Min, Max Point }

// A Placement says where the parts of a Graph go.
type Placement struct {
	Size   Point
	Boxes  []Point   // their top left corners
	Wires  [][]Point // cubic Bézier curves: a start, then three points a segment
	Groups []Rect    // group 1 first
}

func (g *Graph) dot() []byte {
	var out bytes.Buffer
	out.WriteString("digraph{rankdir=LR;ranksep=0.6;nodesep=0.25;nslimit=8;mclimit=0.5;node[shape=plain];edge[dir=none];\n")
	members := make([][]int, g.Groups+1)
	for i, box := range g.Boxes {
		members[box.Group] = append(members[box.Group], i)
		fmt.Fprintf(&out, `b%d[label=<<table border="0" cellspacing="0" cellpadding="0">`, i)
		for cell, height := range box.Cells {
			fmt.Fprintf(&out, `<tr><td port="c%d" fixedsize="true" width="%d" height="%d"></td></tr>`, cell, box.Width, height)
		}
		out.WriteString("</table>>];\n")
	}
	for group, boxes := range members[1:] {
		// The blank label keeps room for a title.
		fmt.Fprintf(&out, `subgraph cluster%d{margin=14;label=" ";fontsize=14;`, group)
		for _, box := range boxes {
			fmt.Fprintf(&out, "b%d;", box)
		}
		out.WriteString("}\n")
	}
	for i, w := range g.Wires {
		side := "w"
		if w.From.Box == w.To.Box {
			side = "e"
		}
		fmt.Fprintf(&out, "b%d:c%d:e->b%d:c%d:%s[id=%d,weight=%d];\n", w.From.Box, w.From.Cell, w.To.Box, w.To.Cell, side, i, w.Weight)
	}
	out.WriteString("}\n")
	return out.Bytes()
}

// read takes the placement from Graphviz's JSON, whose y axis points up.
func (g *Graph) read(output []byte) (*Placement, error) {
	var laid struct {
		BB      string
		Objects []struct{ Name, BB, Pos string }
		Edges   []struct{ ID, Pos string }
	}
	if err := json.Unmarshal(output, &laid); err != nil {
		return nil, fmt.Errorf("reading the layout: %w", err)
	}
	bounds := points(laid.BB, 0)
	if len(bounds) != 2 {
		return nil, fmt.Errorf("the layout has the bounds %q", laid.BB)
	}
	top := -bounds[1].Y
	p := &Placement{Point{bounds[1].X, top}, make([]Point, len(g.Boxes)), make([][]Point, len(g.Wires)), make([]Rect, g.Groups)}
	for _, object := range laid.Objects {
		i, _ := strconv.Atoi(strings.TrimLeft(object.Name, "bcluster"))
		if corners := points(object.BB, top); len(corners) == 2 {
			p.Groups[i] = Rect{Point{corners[0].X, corners[1].Y}, Point{corners[1].X, corners[0].Y}}
		} else if centre := points(object.Pos, top); len(centre) == 1 {
			box := &g.Boxes[i]
			p.Boxes[i] = Point{math.Round(centre[0].X - float64(box.Width)/2), math.Round(centre[0].Y - box.top(len(box.Cells))/2)}
		}
	}
	for _, edge := range laid.Edges {
		i, _ := strconv.Atoi(edge.ID)
		p.Wires[i] = points(edge.Pos, top)
	}
	for i, w := range g.Wires {
		p.Wires[i] = g.attach(p, w, p.Wires[i])
	}
	return p, nil
}

// attach makes a curve meet its ports exactly. Graphviz gives up on some wires, which get a plain curve.
func (g *Graph) attach(p *Placement, w Wire, curve []Point) []Point {
	from, to := g.port(p, w.From, true), g.port(p, w.To, w.From.Box == w.To.Box)
	switch {
	case w.From.Box == w.To.Box:
		reach := 22 + math.Abs(to.Y-from.Y)/8
		return []Point{from, {from.X + reach, from.Y}, {to.X + reach, to.Y}, to}
	case len(curve) < 4 || len(curve)%3 != 1 || to.X-from.X < 64 && to.X > from.X:
		middle := (from.X + to.X) / 2
		return []Point{from, {middle, from.Y}, {middle, to.Y}, to}
	}
	curve[0], curve[len(curve)-1] = from, to
	return curve
}

func (g *Graph) port(p *Placement, port Port, right bool) Point {
	box, at := &g.Boxes[port.Box], p.Boxes[port.Box]
	if right {
		at.X += float64(box.Width)
	}
	at.Y += box.top(port.Cell) + float64(box.Cells[port.Cell])/2
	return at
}

// top returns how far down the box a cell starts.
func (b *Box) top(cell int) float64 {
	sum := 0
	for _, height := range b.Cells[:cell] {
		sum += height
	}
	return float64(sum)
}

// points reads a list of coordinates, and measures each y down from top.
func points(text string, top float64) []Point {
	var list []Point
	numbers := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for ; len(numbers) >= 2; numbers = numbers[2:] {
		x, _ := strconv.ParseFloat(numbers[0], 64)
		y, _ := strconv.ParseFloat(numbers[1], 64)
		list = append(list, Point{x, top - y})
	}
	return list
}
