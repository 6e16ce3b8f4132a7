package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/ide"
	"erlflow/analysis/report"
	"erlflow/analysis/snapshot"
	"erlflow/cfa"
	"erlflow/flowgraph/draw"
	"erlflow/flowgraph/draw/layout"
	"erlflow/internal/home"
)

func graphCommand() *cobra.Command {
	var in measured
	var options draw.Options
	format := "text"
	cmd := &cobra.Command{
		Use:   "graph [PATH...]",
		Short: "Draw flow graphs",
		Long: `Draw the flow graphs of functions, with their call, throw and message edges. With
--data, nodes and clauses are coloured by coverage. An SVG is trimmed to stay readable.`,
		Example: `  erlflow graph src/fac.erl
  erlflow graph --function pool:checkin/2 --format svg --out checkin.svg`,
		GroupID: groupCode,
	}
	in.inputs.register(cmd)
	functionFlag(cmd, &in.filter)
	enumFlag(cmd, &format, "format", "write in `FORMAT`: %s", "text", "json", "dot", "svg")
	cmd.Flags().StringVar(&in.dataFile, "data", "", "colour the graph by the coverage in `FILE`")
	cmd.Flags().BoolVar(&options.Named, "named", false, "label nodes in named-definition form, not with their source (text always does)")
	out := outFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		in.config.Selection.Everything = true
		in.scope = snapshot.AllScope
		c, err := in.coverage(cmd, paths, dataIfNamed)
		if err != nil {
			return err
		}
		for _, caveat := range report.Staleness(c) {
			note(cmd, "%s", caveat)
		}
		functions, err := c.Snapshot.Functions(in.filter)
		if err != nil {
			return err
		}
		for _, f := range functions {
			if u, id := c.Unit(f.Module); u != nil && !f.Module.Graph.Funcs[f.ID].Outside {
				options.Expanded = append(options.Expanded, cfa.Func{Module: id, ID: f.ID})
			}
		}
		if len(options.Expanded) == 0 {
			return errors.New("there is no function to draw, apart from tests")
		}
		if format == "text" {
			return out(func(w io.Writer) error { return writeGraphs(cmd, w, c.Units[0].Unit, options.Expanded) })
		}
		picture, err := drawGraphs(cmd, c, options, format)
		if err != nil {
			return err
		}
		return out(func(w io.Writer) error {
			_, err := w.Write(picture)
			return err
		})
	}
	return cmd
}

func drawGraphs(cmd *cobra.Command, c *coverage.Coverage, options draw.Options, format string) ([]byte, error) {
	if format == "svg" {
		options.Limits = draw.Readable
	}
	view, err := ide.View(cmd.Context(), c, c.Units[0].Unit, options)
	if err != nil {
		return nil, err
	}
	if left := view.Omitted; left != (draw.Omitted{}) {
		note(cmd, "the picture leaves out %s and %s; choose less with --function", report.Plural(left.Functions, "function"), report.Plural(left.Edges, "edge"))
	}
	switch format {
	case "dot":
		return view.DOT(), nil
	case "json":
		text, err := json.Marshal(view)
		return append(text, '\n'), err
	}
	cache, err := home.CacheDir()
	if err != nil {
		return nil, err
	}
	return view.SVG(cmd.Context(), layout.NewEngine(cache))
}

// writeGraphs lists each node, numbered within its function, with the edges that leave it.
func writeGraphs(cmd *cobra.Command, w io.Writer, u *snapshot.Unit, functions []cfa.Func) error {
	edges, err := u.Edges(cmd.Context())
	if err != nil {
		return err
	}
	number := func(n cfa.Node) int {
		g := u.Program.Modules[n.Module]
		return int(n.ID-g.Funcs[g.Owner(n.ID)].Nodes.Start) + 1
	}
	for _, f := range functions {
		m := u.Modules[f.Module]
		fmt.Fprintf(w, "%s\n", m.Graph.MFA(f.ID))
		for id := range m.Graph.Funcs[f.ID].Nodes.All() {
			node := cfa.Node{Module: f.Module, ID: id}
			fmt.Fprintf(w, "%4d  %s\n", number(node), m.Graph.FormatNode(id))
			for e := range m.Graph.Edges(id) {
				to := number(cfa.Node{Module: f.Module, ID: e.To})
				if e.Row != 0 {
					fmt.Fprintf(w, "        %s -> %d\n", strings.TrimSuffix(m.Graph.FormatRow(e.Row), " ->"), to)
				} else {
					fmt.Fprintf(w, "        -> %d\n", to)
				}
			}
			for e := range edges.From(node) {
				fmt.Fprintf(w, "        %s -> %s %d\n", e.Kind(), u.Modules[e.To.Module].NodePlace(e.To.ID).Function, number(e.To))
			}
		}
		fmt.Fprintln(w)
	}
	return nil
}
