// Package library is the part of the embedded interpreter's standard library
// that is written in Erlang, and the headers that tests need.
//
// The modules stand in for OTP's of the same names, and follow the release that
// they are read as. Each is lowered when a program first calls it, and is then
// shared by all runs. None of it is measured, so to the replay it is plain code,
// just as OTP is on a BEAM. What Erlang cannot do it asks of the module erlflow,
// which the machine implements.
package library

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/source"
	"erlflow/flowgraph"
)

//go:embed src
var sources embed.FS

var (
	//go:embed include/eunit.hrl
	eunitHeader string
	//go:embed include/assert.hrl
	assertHeader string
	//go:embed include/logger.hrl
	loggerHeader string
)

// WithHeaders gives a loader our eunit.hrl, assert.hrl and logger.hrl, for where OTP's are not installed.
func WithHeaders(loader *erlparse.Loader) *erlparse.Loader {
	return loader.WithFallback("eunit/include/eunit.hrl", eunitHeader).
		WithFallback("stdlib/include/assert.hrl", assertHeader).
		WithFallback("kernel/include/logger.hrl", loggerHeader)
}

//go:embed otp_modules.txt
var otpModules string

// InOTP reports whether OTP has a module of this name, in any release that we know.
func InOTP(name string) bool {
	return !strings.Contains(name, "\n") && strings.Contains(otpModules, "\n"+name+"\n")
}

// pure has the modules of OTP's stdlib that only compute.
var pure = strings.Fields(`array base64 binary calendar dict erl_anno erl_bits erl_eval erl_expand_records erl_features erl_internal
	erl_lint erl_parse erl_pp erl_scan otp_internal
	eval_bits filename gb_sets gb_trees graph io_lib io_lib_format io_lib_fread io_lib_pretty json lists maps orddict ordsets
	proplists queue random sets sofs string unicode unicode_util uri_string`)

// IsPure reports whether a module of OTP's stdlib can be interpreted from its own source.
func IsPure(name string) bool { return slices.Contains(pure, name) }

type key struct {
	name    string
	release int
}

// lowered holds a func() *flowgraph.Module for each key. Our modules and the releases bound its size.
var lowered sync.Map

// Module returns the flow graph of one of the library's modules, or nil.
func Module(name string, release int) *flowgraph.Module {
	path := "src/" + name + ".erl"
	if _, err := fs.Stat(sources, path); err != nil {
		return nil
	}
	load, _ := lowered.LoadOrStore(key{name, release}, sync.OnceValue(func() *flowgraph.Module {
		return lower(path, release)
	}))
	return load.(func() *flowgraph.Module)()
}

func lower(path string, release int) *flowgraph.Module {
	text, _ := sources.ReadFile(path)
	files := erlparse.MemoryLoader(map[string]string{path: string(text)})
	tree, diagnostics := erlparse.Parse(path, erlparse.Options{Release: release, Files: files})
	graph, more := Plain(tree)
	for _, d := range append(diagnostics, more...) {
		if d.Severity == source.Error {
			panic(fmt.Sprint("the embedded library is broken: ", d))
		}
	}
	return graph
}

// Plain lowers a module that runs without being measured.
func Plain(tree *ast.Module) (*flowgraph.Module, []source.Diagnostic) {
	return flowgraph.Build(tree, func(*ast.Function) bool { return true })
}
