// Package layout places boxes and routes the connectors between them, with Graphviz.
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
	"slices"
	"strconv"
	"strings"
)

// A Graph is what is to be laid out.
type Graph struct {
	Across     bool // connectors lead from left to right, not downward
	Boxes      []Box
	Connectors []Connector
	Groups     int
}

// A Box is a stack of cells.
type Box struct {
	Width  int
	Margin int   // room that is kept on its right, which only its own connectors cross
	Cells  []int // their heights
	Group  int   // from 1; 0 for none
}

// A Side is a side of a cell, by Graphviz's letter for it.
type Side byte

// The sides.
const (
	Top    Side = 'n'
	Right  Side = 'e'
	Bottom Side = 's'
	Left   Side = 'w'
)

// A Port is the middle of a cell's side.
type Port struct {
	Box, Cell int
	Side      Side
}

// A Connector joins two ports. If they are in one box, both are on its right.
type Connector struct {
	From, To Port
	Weight   int // how much it matters that the connector is short and straight
}

// A Point is measured from the top left.
type Point struct{ X, Y float64 }

// A Rect is an area.
type Rect struct{ Min, Max Point }

// A Placement says where the parts of a Graph go.
type Placement struct {
	Size       Point
	Boxes      []Point   // their top left corners
	Connectors [][]Point // cubic Bézier curves: a start, then three points a segment
	Groups     []Rect    // group 1 first
}

func (g *Graph) dot() []byte {
	var out bytes.Buffer
	spacing := "ranksep=0.4;nodesep=0.3"
	if g.Across {
		spacing = "rankdir=LR;ranksep=0.6;nodesep=0.25"
	}
	fmt.Fprintf(&out, "digraph{%s;nslimit=8;ordering=out;node[shape=plain];edge[dir=none];\n", spacing)
	members := make([][]int, g.Groups+1)
	for i, box := range g.Boxes {
		members[box.Group] = append(members[box.Group], i)
		fmt.Fprintf(&out, `b%d[label=<<table border="0" cellspacing="0" cellpadding="0">`, i)
		for cell, height := range box.Cells {
			fmt.Fprintf(&out, `<tr><td port="c%d" fixedsize="true" width="%d" height="%d"></td>`, cell, box.Width, height)
			fmt.Fprintf(&out, `<td port="m%d" fixedsize="true" width="%d" height="%d"></td></tr>`, cell, max(box.Margin, 1), height)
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
	// Graphviz keeps a box's connectors in the order in which they are written.
	order := make([]int, len(g.Connectors))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return g.portRank(g.Connectors[i].From) - g.portRank(g.Connectors[j].From) })
	for _, i := range order {
		w := g.Connectors[i]
		fmt.Fprintf(&out, "%s->%s[id=%d,weight=%d];\n", w.From.dot(), w.To.dot(), i, w.Weight)
	}
	out.WriteString("}\n")
	return out.Bytes()
}

// portRank orders the ports of a box so that connectors that leave them in that order need not cross.
func (g *Graph) portRank(p Port) int {
	if g.Across || p.Side != Right {
		return p.Cell
	}
	return 2*len(g.Boxes[p.Box].Cells) - p.Cell
}

func (p Port) dot() string {
	if p.Side == Right {
		return fmt.Sprintf("b%d:m%d:e", p.Box, p.Cell)
	}
	return fmt.Sprintf("b%d:c%d:%c", p.Box, p.Cell, p.Side)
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
	p := &Placement{Point{bounds[1].X, top}, make([]Point, len(g.Boxes)), make([][]Point, len(g.Connectors)), make([]Rect, g.Groups)}
	for _, object := range laid.Objects {
		i, _ := strconv.Atoi(strings.TrimLeft(object.Name, "bcluster"))
		if corners := points(object.BB, top); len(corners) == 2 {
			p.Groups[i] = Rect{Point{corners[0].X, corners[1].Y}, Point{corners[1].X, corners[0].Y}}
		} else if centre := points(object.Pos, top); len(centre) == 1 {
			box := &g.Boxes[i]
			p.Boxes[i] = Point{math.Round(centre[0].X - float64(box.Width+box.Margin)/2), math.Round(centre[0].Y - box.top(len(box.Cells))/2)}
		}
	}
	for _, edge := range laid.Edges {
		i, _ := strconv.Atoi(edge.ID)
		p.Connectors[i] = points(edge.Pos, top)
	}
	for i, w := range g.Connectors {
		from, to := g.port(p, w.From), g.port(p, w.To)
		start, end := g.outside(w.From, from), g.outside(w.To, to)
		curve := w.attach(start, end, p.Connectors[i])
		if from != start {
			curve = append([]Point{from, start, start}, curve...)
		}
		if to != end {
			curve = append(curve, end, end, to)
		}
		p.Connectors[i] = curve
	}
	return p, nil
}

// attach makes a curve meet its ports exactly. A short connector looks better as one
// plain curve, and so do those that Graphviz gives up on.
func (w Connector) attach(from, to Point, curve []Point) []Point {
	dx, dy := to.X-from.X, to.Y-from.Y
	reach := 22 + math.Abs(dy)/8
	switch {
	case from == to:
		return []Point{{from.X, from.Y - 7}, {from.X + 30, from.Y - 14}, {to.X + 30, to.Y + 14}, {to.X, to.Y + 7}}
	case w.From.Side == Right && w.To.Side == Left && 0 < dx && dx < 64:
		reach = dx / 2
	case w.From.Side == Bottom && w.To.Side == Top && 0 < dy && dy < 64:
		reach = dy * 0.6
	case w.From.Box != w.To.Box && len(curve) >= 4 && len(curve)%3 == 1:
		curve[0], curve[len(curve)-1] = from, to
		return curve
	}
	return []Point{from, w.From.Side.beyond(from, reach), w.To.Side.beyond(to, reach), to}
}

func (g *Graph) port(p *Placement, port Port) Point {
	box := &g.Boxes[port.Box]
	corner := p.Boxes[port.Box]
	width, height := float64(box.Width), float64(box.Cells[port.Cell])
	centre := Point{corner.X + width/2, corner.Y + box.top(port.Cell) + height/2}
	if port.Side == Left || port.Side == Right {
		return port.Side.beyond(centre, width/2)
	}
	return port.Side.beyond(centre, height/2)
}

// outside returns where a connector that is at a port has crossed the margin.
func (g *Graph) outside(port Port, at Point) Point {
	if port.Side == Right {
		at.X += float64(g.Boxes[port.Box].Margin)
	}
	return at
}

// beyond moves a point towards the side.
func (s Side) beyond(p Point, distance float64) Point {
	switch s {
	case Top:
		p.Y -= distance
	case Right:
		p.X += distance
	case Bottom:
		p.Y += distance
	case Left:
		p.X -= distance
	}
	return p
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
