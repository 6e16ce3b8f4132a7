package project

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/dlclark/regexp2"

	"erlflow/erlparse"
	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
	"erlflow/erlparse/source"
)

// A buildFile is what rebar.config or an erlang.mk Makefile says about reading the sources.
type buildFile struct {
	path        string
	name        string   // of the application
	members     []string // patterns for the folders of an umbrella's applications
	sourceDirs  []string
	testDirs    []string
	options     []option
	testOptions []option
	excluded    []Pattern // from cover
}

// An option is one compiler option: an include folder, a macro, a feature or a parse transform.
type option struct {
	include   string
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

// apply adds options. rebar3 looks for a relative folder both in the application and in the build's root.
func (s *settings) apply(options []option, appDir, root string) {
	if s.defines == nil {
		s.defines, s.features = map[string]string{}, map[string]bool{}
	}
	for _, o := range options {
		switch {
		case o.include != "":
			s.includes = append(s.includes, below(appDir, []string{o.include})...)
			if root != appDir {
				s.includes = append(s.includes, below(root, []string{o.include})...)
			}
		case o.macro != "":
			s.defines[o.macro] = o.value
		case o.feature != "":
			s.features[o.feature] = o.enable
		case o.transform != "":
			s.transforms = append(s.transforms, o.transform)
		}
	}
}

func (s *settings) addTo(opts *erlparse.Options) {
	opts.Includes = append(opts.Includes, s.includes...)
	maps.Copy(opts.Defines, s.defines)
	maps.Copy(opts.Features, s.features)
}

func (b *buildFile) memberPatterns() []string {
	if b.members == nil {
		return []string{"apps/*", "lib/*"}
	}
	return b.members
}

// readBuildFile reads the build file in dir. Without one, the result says nothing.
func (f *finder) readBuildFile(dir string) *buildFile {
	id := f.files.absolute(dir)
	if b := f.buildFiles[id]; b != nil {
		return b
	}
	b := &buildFile{path: filepath.Join(dir, "rebar.config")}
	f.buildFiles[id] = b
	if text, err := f.files.read(b.path); err == nil {
		terms, err := erlparse.ParseTerms(b.path, text)
		if err != nil {
			f.Warnings = append(f.Warnings, termWarning(b.path, err))
		}
		b.readRebar(terms, &b.options)
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.Warnings = append(f.Warnings, FileDiagnostic(b.path, source.Warning, errors.Unwrap(err).Error()))
	} else if text, err := f.files.read(filepath.Join(dir, "Makefile")); err == nil && strings.Contains(text, "erlang.mk") {
		b.path = filepath.Join(dir, "Makefile")
		b.readMakefile(text)
	}
	return b
}

// termWarning turns a fault in a file of terms into a warning, since the rest of the file still counts.
func termWarning(path string, err error) source.Diagnostic {
	d := FileDiagnostic(path, source.Warning, err.Error())
	errors.As(err, &d)
	d.Severity = source.Warning
	return d
}

// readRebar reads the entries of rebar.config, or those of its test profile.
func (b *buildFile) readRebar(entries []ast.Expr, options *[]option) {
	for _, entry := range entries {
		key, args := tagged(entry)
		if len(args) != 1 {
			continue
		}
		values := elements(args[0])
		switch key {
		case "erl_opts":
			*options = append(*options, compilerOptions(values)...)
			b.readRebar(values, options) // rebar 2 had src_dirs in here
		case "eunit_compile_opts", "ct_compile_opts":
			b.testOptions = append(b.testOptions, compilerOptions(values)...)
		case "src_dirs":
			if options == &b.options {
				b.sourceDirs = append(b.sourceDirs, folders(values)...)
			} else {
				b.testDirs = append(b.testDirs, folders(values)...)
			}
		case "extra_src_dirs":
			b.testDirs = append(b.testDirs, folders(values)...)
		case "project_app_dirs":
			b.members = folders(values)
		case "cover_excl_mods":
			b.excluded, _ = appendPatterns(b.excluded, "", args[0]) // rebar3 judges its own file
		case "cover_excl_apps":
			b.excluded, _ = appendPatterns(b.excluded, "@", args[0])
		case "profiles":
			for _, profile := range values {
				if name, args := tagged(profile); name == "test" && len(args) == 1 {
					b.readRebar(elements(args[0]), &b.testOptions)
				}
			}
		}
	}
}

func compilerOptions(terms []ast.Expr) []option {
	var options []option
	for _, term := range terms {
		var o option
		key, args := tagged(term)
		if key == "platform_define" && len(args) >= 2 {
			key, o.platform, args = "d", text(args[0]), args[1:]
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

// tagged takes {Key, Args...} apart. Any other term has the key "".
func tagged(term ast.Expr) (key string, args []ast.Expr) {
	if tuple, ok := term.(*ast.Tuple); ok && len(tuple.Elems) > 0 {
		return text(tuple.Elems[0]), tuple.Elems[1:]
	}
	return "", nil
}

func elements(term ast.Expr) []ast.Expr {
	if list, ok := term.(*ast.List); ok {
		return list.Elems
	}
	return nil
}

// text returns the text of an atom or a string, else "".
func text(term ast.Expr) string {
	switch term := term.(type) {
	case *ast.Atom:
		return term.Name
	case *ast.String:
		return term.Value
	}
	return ""
}

// folders reads a list whose entries are Dir or {Dir, Options}.
func folders(terms []ast.Expr) []string {
	var dirs []string
	for _, term := range terms {
		dir, _ := tagged(term)
		if dir += text(term); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

var (
	makeAssignment = regexp.MustCompile(`^(?:export\s+|override\s+)?(\w+)\s*[:+?]?=\s*([^#]*)`)
	erlcFlag       = regexp.MustCompile(`(?:^|\s)-([DI])\s*((?:'[^']*'|"[^"]*"|[^\s'"])+)|\+['"]?(\{[^}]*\})`)
	shellQuotes    = regexp.MustCompile(`'([^']*)'|"([^"]*)"|\\(.)`)
)

// readMakefile reads the assignments of an erlang.mk Makefile that stand outside conditionals.
func (b *buildFile) readMakefile(makefile string) {
	depth := 0
	joined := strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "$(CURDIR)", ".").Replace(makefile)
	for line := range strings.Lines(joined) {
		line = strings.TrimSpace(line)
		word, _, _ := strings.Cut(line, " ")
		switch word {
		case "ifdef", "ifndef", "ifeq", "ifneq":
			depth++
		case "endif":
			depth--
		}
		assignment := makeAssignment.FindStringSubmatch(line)
		if depth > 0 || assignment == nil {
			continue
		}
		switch value := strings.TrimSpace(assignment[2]); assignment[1] {
		case "PROJECT":
			b.name = value
		case "ERLC_OPTS":
			b.options = append(b.options, erlcOptions(value)...)
		case "TEST_ERLC_OPTS", "EUNIT_ERLC_OPTS":
			b.testOptions = append(b.testOptions, erlcOptions(value)...)
		}
	}
}

func erlcOptions(flags string) []option {
	var options []option
	for _, flag := range erlcFlag.FindAllStringSubmatch(flags, -1) {
		switch argument := shellQuotes.ReplaceAllString(flag[2], "$1$2$3"); flag[1] {
		case "I":
			options = append(options, option{include: argument})
		case "D":
			name, value, _ := strings.Cut(argument, "=")
			options = append(options, option{macro: name, value: value})
		default:
			terms, _ := erlparse.ParseTerms("", flag[3]+".") // it may hold make's variables
			options = append(options, compilerOptions(terms)...)
		}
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

// onPlatform returns the options that hold on a platform.
func (f *finder) onPlatform(file *buildFile, options []option, platform string) []option {
	var held []option
	for _, o := range options {
		matched := o.platform == ""
		if !matched {
			pattern, err := regexp2.Compile(o.platform, regexp2.None)
			if err == nil {
				pattern.MatchTimeout = matchLimit
				matched, err = pattern.MatchString(platform)
			}
			if err != nil {
				f.warn(file.path, "platform_define of %s: %v", o.macro, err)
			}
		}
		if matched {
			held = append(held, o)
		}
	}
	return held
}
