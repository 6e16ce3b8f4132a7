package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"erlflow/analysis/batch"
	"erlflow/analysis/project"
	"erlflow/analysis/report"
	"erlflow/analysis/wire"
	"erlflow/internal/home"
)

// analyzeFlags are the flags of analyze.
type analyzeFlags struct {
	inputs
	level             level
	asJSON            *bool
	pages             string
	byModule, noCache bool
	sources, targets  patterns
	unmatched, loose  bool
}

func analyzeCommand() *cobra.Command {
	var f analyzeFlags
	cmd := &cobra.Command{
		Use:   "analyze [PATH...]",
		Short: "Analyze a whole release: edges, processes and flows",
		Long: `Analyze an OTP installation, a release, an umbrella or an application as a whole:
the call, throw and message edges across all of it, its processes, and each
module's du-pairs and flows. Generated code is included, and tests are not.`,
		Example: `  erlflow analyze _build/default/rel/shop --html site
  erlflow analyze --to pool:checkin/2     who really calls it
  erlflow analyze --from pool:checkin/2   where its funs, sends and throws go
  erlflow analyze --unmatched             the sends that no receive can match`,
		GroupID: groupCode,
		RunE:    f.run,
	}
	f.register(cmd)
	f.level.register(cmd)
	flags := cmd.Flags()
	f.level.Level = batch.DefaultLevel
	flags.Lookup("level").DefValue = batch.DefaultLevel.String()
	f.asJSON = flags.Bool("json", false, "print the report as one JSON object, or an answer as one per line")
	flags.StringVar(&f.pages, "html", "", "write a static site to `DIR` too")
	flags.BoolVar(&f.byModule, "modules", false, "give each module a row of the summary")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	flags.Var(&f.sources, "to", "list the calls, messages and exceptions that reach the functions that `PATTERN` names")
	flags.Var(&f.targets, "from", "list where the dynamic calls, sends and raises of the functions that `PATTERN` names go")
	flags.BoolVar(&f.loose, "loose", false, "with --to or --from, add the edges that an unknown callee or destination allows")
	flags.BoolVar(&f.unmatched, "unmatched", false, "list the sends that no receive can match")
	cmd.MarkFlagsMutuallyExclusive("to", "from", "unmatched", "modules")
	cmd.MarkFlagsMutuallyExclusive("to", "from", "html")
	return cmd
}

func (f *analyzeFlags) run(cmd *cobra.Command, paths []string) error {
	isQuery := len(f.sources)+len(f.targets) > 0
	if f.loose && !isQuery {
		return errors.New("--loose needs --to or --from")
	}
	f.config.Selection.Everything = true
	p, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	if isQuery {
		return f.query(cmd, p)
	}
	options := batch.Options{Level: f.level.Level, Progress: showProgress()}
	if dir, err := home.CacheDir(); err == nil && !f.noCache {
		options.CacheDir = dir
	}
	found, err := batch.Analyze(cmd.Context(), p, options)
	if err != nil {
		return err
	}
	if f.pages != "" {
		index, err := batch.WritePages(f.pages, found)
		if err != nil {
			return err
		}
		note(cmd, "wrote %s", index)
	}
	if f.unmatched {
		noteProblems(cmd, found.Problems)
		return list(cmd, slices.Values(found.Unmatched), *f.asJSON, itself, printLine)
	}
	return printTo(cmd, func(w io.Writer) error {
		if !*f.asJSON {
			batch.WriteText(w, found, f.byModule || len(found.Applications) == 1)
			return nil
		}
		return wire.Write(w, found)
	})
}

func (f *analyzeFlags) query(cmd *cobra.Command, p *project.Project) error {
	release, err := batch.Load(cmd.Context(), p, showProgress())
	if err != nil {
		return err
	}
	noteProblems(cmd, release.Problems())
	var answers iter.Seq[wire.Edge]
	if len(f.sources) > 0 {
		answers, err = release.Sources(f.sources, f.loose)
	} else {
		answers, err = release.Targets(f.targets, f.loose)
	}
	if err != nil {
		return err
	}
	return list(cmd, answers, *f.asJSON, itself, func(w io.Writer, e wire.Edge) { fmt.Fprintln(w, batch.Describe(e)) })
}

func noteProblems(cmd *cobra.Command, problems []wire.Problem) {
	if len(problems) > 0 {
		note(cmd, "%s not analyzed in full; the summary has the causes", report.Plural(len(problems), "module"))
	}
}

// showProgress returns what draws a bar for each stage, or nil unless stderr is a terminal.
func showProgress() batch.Progress {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	var bar *progressbar.ProgressBar
	return func(stage string, done, total int) {
		if done == 0 {
			bar = progressbar.NewOptions(total, progressbar.OptionSetDescription(stage), progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond),
				progressbar.OptionSetRenderBlankState(true))
		} else {
			_ = bar.Add(1) // a bar that cannot be drawn is no reason to stop
		}
	}
}
