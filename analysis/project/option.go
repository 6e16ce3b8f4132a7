package project

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/internal/distinct"
)

// An option is one compiler option: a folder of headers or of beams, a macro, a feature or a parse transform.
type option struct {
	include   string
	codePath  string
	macro     string
	value     string // the macro's
	platform  string // a regular expression that limits the macro to some platforms
	feature   string
	enable    bool
	transform string
}

// settings are the sum of some options.
type settings struct {
	includes   []string
	defines    map[string]string
	features   map[string]bool
	transforms []string
}

func newSettings(options []option) *settings {
	s := &settings{defines: map[string]string{}, features: map[string]bool{}}
	for _, o := range options {
		switch {
		case o.include != "":
			s.includes = append(s.includes, o.include)
		case o.macro != "":
			s.defines[o.macro] = o.value
		case o.feature != "":
			s.features[o.feature] = o.enable
		case o.transform != "" && !slices.Contains(s.transforms, o.transform):
			s.transforms = append(s.transforms, o.transform)
		}
	}
	s.includes = distinct.Stable(s.includes)
	return s
}

func (s *settings) addTo(opts *erlparse.Options) {
	opts.Includes = append(opts.Includes, s.includes...)
	maps.Copy(opts.Defines, s.defines)
	maps.Copy(opts.Features, s.features)
}

// including returns the options that search some folders for headers.
func including(dirs ...string) (options []option) {
	for _, dir := range dirs {
		options = append(options, option{include: dir})
	}
	return options
}

// compilerOptions reads the options of compile:file, and rebar3's platform_define.
func compilerOptions(terms []ast.Expr) []option {
	var options []option
	for _, term := range terms {
		var o option
		key, args := tagged(term)
		if key == "platform_define" && len(args) >= 2 {
			key = "d"
			o.platform = text(args[0])
			args = args[1:]
		}
		switch {
		case key == "i" && len(args) == 1:
			o.include = text(args[0])
		case key == "d" && len(args) == 1:
			o.macro = text(args[0])
		case key == "d" && len(args) == 2:
			o.macro, o.value = text(args[0]), format.Expr(args[1])
		case key == "feature" && len(args) == 2:
			o.feature, o.enable = text(args[0]), text(args[1]) == "enable"
		case key == "parse_transform" && len(args) == 1:
			o.transform = text(args[0])
		default:
			continue
		}
		options = append(options, o)
	}
	return options
}

// platformName returns the text that rebar3 matches platform_define against.
func platformName(version string) string {
	arch := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
	system := strings.NewReplacer("linux", "pc-linux-gnu", "darwin", "apple-darwin").Replace(runtime.GOOS)
	return version + "-" + arch + "-" + system + "-64"
}

// matchLimit bounds one match, since rebar3's expressions are Perl's and can backtrack without end.
const matchLimit = 100 * time.Millisecond

// onPlatform returns the options of an application that hold on a platform.
func (f *finder) onPlatform(l *layout, options []option, platform string) []option {
	return slices.DeleteFunc(options, func(o option) bool {
		matched, known := f.platforms[o.platform]
		if !known && o.platform != "" {
			var err error
			if matched, err = matchPlatform(o.platform, platform); err != nil {
				f.warn(l.configFile, fmt.Errorf("platform_define of %s: %w", o.macro, err))
			}
			f.platforms[o.platform] = matched
		}
		return o.platform != "" && !matched
	})
}

func matchPlatform(expression, platform string) (bool, error) {
	pattern, err := regexp2.Compile(expression, regexp2.None)
	if err != nil {
		return false, err
	}
	pattern.MatchTimeout = matchLimit
	return pattern.MatchString(platform)
}
