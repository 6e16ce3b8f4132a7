package project

import (
	"maps"
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

// A rebarConfig is the entries of a rebar.config or of one of its profiles, by key.
// Its operations are those of rebar3's module rebar_opts, for the keys that decide how sources are read.
type rebarConfig map[string]ast.Expr

// newRebarConfig keeps the last entry of each key.
func newRebarConfig(entries []ast.Expr) rebarConfig {
	c := rebarConfig{}
	for _, entry := range entries {
		if key, args := tagged(entry); len(args) == 1 {
			c[key] = args[0]
		}
	}
	return c
}

func (c rebarConfig) list(key string) []ast.Expr { return elements(c[key]) }

// over merges c into a more general configuration. Lists add up, and any other value is replaced.
func (c rebarConfig) over(general rebarConfig) rebarConfig {
	merged := rebarConfig{}
	maps.Copy(merged, general)
	for key, value := range c {
		specific := elements(value)
		inherited := general.list(key)
		switch {
		case !isList(value) || inherited == nil:
			merged[key] = value
		case key == "profiles":
			merged[key] = c.testProfile().over(general.testProfile()).asProfiles()
		case key == "erl_opts", key == "eunit_compile_opts", key == "ct_compile_opts":
			merged[key] = listOf(without(inherited, specific), specific)
		default: // the first property of a name counts
			merged[key] = listOf(specific, without(inherited, specific))
		}
	}
	return merged
}

// testProfile returns the entries of the only profile that a build uses without being told to.
func (c rebarConfig) testProfile() rebarConfig {
	if profiles := properties(c.list("profiles"), "test"); len(profiles) > 0 {
		return newRebarConfig(elements(profiles[0]))
	}
	return nil
}

// asProfiles returns the value of the key profiles that has c as its test profile.
func (c rebarConfig) asProfiles() ast.Expr {
	var entries []ast.Expr
	for key, value := range c {
		entries = append(entries, pair(key, value))
	}
	return listOf([]ast.Expr{pair("test", listOf(entries))})
}

// inProfile returns the configuration of a test build, or that of the default one.
func (c rebarConfig) inProfile(testing bool) rebarConfig {
	if testing {
		return c.testProfile().over(c)
	}
	return c
}

// overridden applies an umbrella's overrides to the configuration of one of its applications.
// Those for all applications go before those for this one, and each group by its kinds.
func (c rebarConfig) overridden(overrides []ast.Expr, app string) rebarConfig {
	result := rebarConfig{}
	maps.Copy(result, c)
	for _, named := range []bool{false, true} {
		for _, kind := range []string{"override", "add", "del"} {
			for _, override := range overrides {
				tag, args := tagged(override)
				applies := !named && len(args) == 1 || named && len(args) == 2 && text(args[0]) == app
				if tag == kind && applies {
					result.override(kind, elements(args[len(args)-1]))
				}
			}
		}
	}
	return result
}

func (c rebarConfig) override(kind string, entries []ast.Expr) {
	for _, entry := range entries {
		switch key, args := tagged(entry); {
		case len(args) != 1:
		case kind == "add":
			c[key] = listOf(elements(args[0]), c.list(key))
		case kind == "del":
			c[key] = listOf(without(c.list(key), elements(args[0])))
		default:
			c[key] = args[0]
		}
	}
}

// without is Erlang's operator --.
func without(list, removed []ast.Expr) []ast.Expr {
	counts := map[string]int{}
	for _, term := range removed {
		counts[format.Expr(term)]++
	}
	return slices.DeleteFunc(slices.Clone(list), func(term ast.Expr) bool {
		key := format.Expr(term)
		counts[key]--
		return counts[key] >= 0
	})
}

func listOf(parts ...[]ast.Expr) ast.Expr { return &ast.List{Elems: slices.Concat(parts...)} }

func pair(key string, value ast.Expr) ast.Expr {
	return &ast.Tuple{Elems: []ast.Expr{&ast.Atom{Name: key}, value}}
}
