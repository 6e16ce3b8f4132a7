package main

import (
	"io"

	"github.com/spf13/cobra"

	"erlflow/analysis/snapshot"
	"erlflow/analysis/wire"
	"erlflow/cfa"
)

func edgesCommand() *cobra.Command {
	in := inputs{graphsOnly: true}
	var kind string
	var filter snapshot.Filter
	cmd := &cobra.Command{
		Use:   "edges [PATH...]",
		Short: "List the call, throw and message edges",
		Long: `List the call, throw and message edges, across all the inputs. Calls of funs, apply
and behaviour callbacks are found by data flow. Generated code is included.`,
		Example: "  erlflow edges --kind message\n  erlflow edges --function pool:checkin/2 --json",
		GroupID: groupCode,
	}
	in.register(cmd)
	functionFlag(cmd, &filter)
	enumFlag(cmd, &kind, "kind", "list only the edges of one `KIND`: %s", cfa.Call.String(), cfa.Throw.String(), cfa.Message.String())
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		in.config.Selection.Everything = true
		s, err := in.load(cmd, paths)
		if err != nil {
			return err
		}
		if _, err := s.Functions(filter); err != nil {
			return err
		}
		for _, u := range s.Units(snapshot.AllScope) {
			edges, err := u.Edges(cmd.Context())
			if err != nil {
				return err
			}
			listed := u.ListEdges(edges, filter, func(k cfa.Kind) bool { return kind == "" || kind == k.String() })
			describe := func(e cfa.Edge) wire.Edge { return wire.EdgeOf(u, edges, e) }
			text := func(w io.Writer, e cfa.Edge) { printLine(w, describe(e)) }
			if err := list(cmd, listed, *asJSON, describe, text); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}
