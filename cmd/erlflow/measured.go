package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"erlflow/analysis/coverage"
	"erlflow/analysis/project"
	"erlflow/analysis/report"
	"erlflow/analysis/revision"
	"erlflow/analysis/snapshot"
	"erlflow/analysis/store"
)

// measured are the flags of every command that lays coverage over source.
type measured struct {
	inputs
	dataFile string
	scope    snapshot.Scope
	filter   snapshot.Filter
	since    string
}

func (m *measured) register(cmd *cobra.Command) {
	m.inputs.register(cmd)
	m.registerSelection(cmd)
	cmd.Flags().StringVar(&m.dataFile, "data", "", "the coverage is in `FILE` (default: "+project.CoverageFile(".")+" in the project)")
	enumFlag(cmd, &m.scope, "scope", "follow flows within `SCOPE`: %s (default: that of the coverage, else app)", snapshot.ModuleScope, snapshot.AppScope, snapshot.AllScope)
}

// registerFilter adds the flags that narrow what is shown.
func (m *measured) registerFilter(cmd *cobra.Command) {
	functionFlag(cmd, &m.filter)
	cmd.Flags().StringVar(&m.since, "since", "", "show only what touches the lines that changed since the git revision `REV`")
}

func (m *measured) dataPath(p *project.Project) string {
	return cmp.Or(m.dataFile, project.CoverageFile(p.Root))
}

// A need says what a command does about stored coverage.
type need int

const (
	dataIfNamed need = iota // it reads only a file that --data names
	dataIfStored
	dataRequired
)

// coverage reads the source and the stored coverage, and completes the filter.
func (m *measured) coverage(cmd *cobra.Command, paths []string, need need) (*coverage.Coverage, error) {
	s, err := m.loadQuietly(cmd, paths)
	if err != nil {
		return nil, err
	}
	data, err := m.data(s.Project, need)
	if err != nil {
		return nil, err
	}
	c, err := coverage.Join(cmd.Context(), s, data, m.scope)
	if err != nil {
		return nil, err
	}
	printFaults(cmd, c.Snapshot.Diagnostics)
	if len(c.Units) == 0 {
		return nil, snapshot.ErrNothingMeasured
	}
	return c, m.completeFilter(cmd, c.Snapshot)
}

// data reads the stored coverage. It is nil if there is none, and none is needed.
func (m *measured) data(p *project.Project, need need) (*store.Data, error) {
	if need == dataIfNamed && m.dataFile == "" {
		return nil, nil
	}
	data, err := store.Read(m.dataPath(p))
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return data, err
	case need == dataRequired || m.dataFile != "":
		return nil, fmt.Errorf("there is no coverage in %s: measure some first, as with erlflow cover -- rebar3 eunit", m.dataPath(p))
	}
	return nil, nil
}

func (m *measured) completeFilter(cmd *cobra.Command, s *snapshot.Snapshot) (err error) {
	if _, err = s.Functions(m.filter); err == nil && m.since != "" {
		m.filter.Changes, err = revision.ChangesSince(cmd.Context(), s.Project, m.since)
	}
	return err
}

// noteCaveats is for the commands whose results have no room for them.
func noteCaveats(cmd *cobra.Command, c *coverage.Coverage) {
	for _, caveat := range report.Caveats(c) {
		note(cmd, "%s", caveat)
	}
}
