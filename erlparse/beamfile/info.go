package beamfile

import (
	"fmt"

	"erlflow/erlparse/abstract"
	"erlflow/erlparse/etf"
	"erlflow/erlparse/format"
)

// CompileInfo is how a module was compiled. The option "deterministic" leaves it empty.
type CompileInfo struct {
	Source   string            // the path of the source file
	Options  etf.List          // all that the compiler was given, without the source's own
	Defines  map[string]string // the macros among them: the text of a term, or "" for true
	Includes []string          // the folders among them that are searched for headers
	Features map[string]bool   // the features that they enable or disable
}

// CompileInfo returns what module_info(compile) would.
func (f *File) CompileInfo() (CompileInfo, error) {
	info := CompileInfo{Defines: map[string]string{}, Features: map[string]bool{}}
	chunk, ok := f.chunks["CInf"]
	if !ok {
		return info, nil
	}
	term, err := etf.Decode(chunk)
	if err != nil {
		return info, fmt.Errorf("reading compile info: %w", err)
	}
	entries, _ := term.(etf.List)
	for _, entry := range entries {
		switch key, values := untag(entry); key {
		case "source":
			info.Source = path(values[0])
		case "options":
			info.Options, _ = values[0].(etf.List)
		}
	}
	for _, option := range info.Options {
		info.note(option)
	}
	return info, nil
}

func (info *CompileInfo) note(option etf.Term) {
	key, values := untag(option)
	if key == "" {
		return
	}
	name, named := values[0].(etf.Atom)
	switch {
	case key == "i":
		if dir := path(values[0]); dir != "" {
			info.Includes = append(info.Includes, dir)
		}
	case key == "d" && named && len(values) == 1:
		info.Defines[string(name)] = ""
	case key == "d" && named:
		if value, err := abstract.Literal(values[1]); err == nil { // else no source could use it
			info.Defines[string(name)] = format.Expr(value)
		}
	case key == "feature" && named && len(values) == 2:
		info.Features[string(name)] = values[1] == etf.Atom("enable")
	}
}

// untag takes {key, Value, ...} apart. The key is "" for any other term.
func untag(t etf.Term) (key etf.Atom, values []etf.Term) {
	tuple, _ := t.(etf.Tuple)
	if len(tuple) < 2 {
		return "", nil
	}
	key, _ = tuple[0].(etf.Atom)
	return key, tuple[1:]
}

func path(t etf.Term) string {
	if bytes, ok := t.(etf.Binary); ok {
		return string(bytes)
	}
	text, _ := etf.Text(t)
	return text
}
