package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"erlflow/analysis/flow"
	"erlflow/analysis/project"
)

// patterns is a repeatable flag, whose values commas may separate too.
type patterns []project.Pattern

func (*patterns) Type() string   { return "pattern" }
func (*patterns) String() string { return "" }

func (all *patterns) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		p, err := project.ParsePattern(text)
		if err != nil {
			return err
		}
		*all = append(*all, p)
	}
	return nil
}

// An enum is a flag that takes one of a few words.
type enum[T ~string] struct {
	value   *T
	options []T
}

// enumFlag adds a flag that sets value to one of the options. The usage gets the list of them.
func enumFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, options ...T) {
	c := enum[T]{value, options}
	cmd.Flags().Var(c, name, fmt.Sprintf(usage, strings.Join(c.words(), ", ")))
	complete(cmd, name, c.words())
}

func (enum[T]) Type() string     { return "word" }
func (c enum[T]) String() string { return string(*c.value) }

func (c enum[T]) Set(text string) error {
	if !slices.Contains(c.options, T(text)) {
		return fmt.Errorf("give one of %s", strings.Join(c.words(), ", "))
	}
	*c.value = T(text)
	return nil
}

func (c enum[T]) words() (words []string) {
	for _, option := range c.options {
		words = append(words, string(option))
	}
	return words
}

// A level is the flag --level.
type level struct{ flow.Level }

func (l *level) register(cmd *cobra.Command) {
	l.Level = flow.Full
	cmd.Flags().Var(l, "level", "follow values at the awareness `LEVEL`: pairs, or letters of a(liasing), s(tructure), r(esult), f(reeze), m(essage)")
	var levels []string
	for _, level := range flow.StandardLevels {
		levels = append(levels, level.String())
	}
	complete(cmd, "level", levels)
}

func (*level) Type() string { return "level" }

func (l *level) Set(text string) (err error) {
	l.Level, err = flow.ParseLevel(text)
	return err
}

// complete offers words to the shell as the values of a flag.
func complete(cmd *cobra.Command, flag string, words []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// A byteSize is a flag that takes a size such as 512MiB.
type byteSize int64

func (*byteSize) Type() string   { return "size" }
func (*byteSize) String() string { return "" }

func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	*b = byteSize(min(size, math.MaxInt64))
	return err
}
