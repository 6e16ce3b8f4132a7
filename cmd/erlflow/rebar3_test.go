//go:build rebar3

package main

import "testing"

func TestRebar3Scripts(t *testing.T) { runScripts(t, "testdata/rebar3") }
