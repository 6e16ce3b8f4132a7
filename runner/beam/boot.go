package beam

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"erlflow/erlparse"
	"erlflow/erlparse/abstract"
	"erlflow/erlparse/etf"
)

// bootEnv returns the flags that make a VM join the run, as settings of the environment.
// They precede the user's, so that the shim is there before anything else runs.
//
// A VM evaluates -eval only after its boot script, which in a release starts the
// applications. The one way in before that is a folder on the code path, with a
// stand-in for a module that the script calls. A VM that cannot load the
// stand-in would not boot, so an unknown release does without it.
func bootEnv(dir string) ([]string, error) {
	boot := expression("boot.eval")
	eval := fmt.Sprintf("-eval '%s' --", boot)
	if !knowsErlOnPath() {
		return []string{prepend("ERL_AFLAGS", eval)}, nil
	}
	start, files, err := erlparse.ParseExprs("heart.eval", strings.Replace(expression("heart.eval"), "BOOT", boot, 1))
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(dir, "erlflow-boot")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(folder, "heart.beam"), evaluator("heart", "start", abstract.Expr(start[0], files)), 0o600)
	// The last -pa prevails, and the user's may name the kernel's folder. But a script may replace ERL_ZFLAGS.
	path := fmt.Sprintf("-pa '%s' --", strings.ReplaceAll(folder, "'", `'"'"'`))
	return []string{prepend("ERL_AFLAGS", path+" "+eval), prepend("ERL_ZFLAGS", path)}, err
}

func prepend(variable, flags string) string {
	return variable + "=" + flags + " " + os.Getenv(variable)
}

// The BEAM's instructions and operands, as far as evaluator needs them.
const (
	opLabel       = 1
	opFuncInfo    = 2
	opIntCodeEnd  = 3
	opMove        = 64
	opCallExtOnly = 78
	// The loader takes the highest opcode for the age of the compiler. This is the least that all known releases accept.
	highestOpcode = 169

	tagNumber  = 0
	tagAtom    = 2
	tagX       = 3
	tagLiteral = 0x47 // a whole byte, and the literal's number follows
)

// evaluator assembles a module whose one function evaluates an expression. No
// compiler can make it, since the release that will load it is not known yet.
//
//	Function() -> erl_eval:expr(Expression, [], none, none, value).
func evaluator(module, function string, expression etf.Term) []byte {
	names := []string{module, function, "erl_eval", "expr", "none", "value"}
	index := func(name string) int { return 1 + slices.Index(names, name) }
	number := func(n int) byte { return byte(n<<4 | tagNumber) }
	atom := func(name string) byte { return byte(index(name)<<4 | tagAtom) }
	x := func(n int) byte { return byte(n<<4 | tagX) }
	const emptyList, entry, arity = tagAtom, 2, 5

	code := []byte{
		opLabel, number(1),
		opFuncInfo, atom(module), atom(function), number(0),
		opLabel, number(entry),
		opMove, tagLiteral, number(0), x(0),
		opMove, emptyList, x(1),
		opMove, atom("none"), x(2),
		opMove, atom("none"), x(3),
		opMove, atom("value"), x(4),
		opCallExtOnly, number(arity), number(0),
		opIntCodeEnd,
	}
	const headerSize, format, labels, functions = 16, 0, entry + 1, 1
	atoms := words(len(names))
	for _, name := range names {
		atoms = append(append(atoms, byte(len(name))), name...)
	}
	return chunk("FOR1", []byte("BEAM"),
		chunk("AtU8", atoms),
		chunk("Code", words(headerSize, format, highestOpcode, labels, functions), code),
		chunk("StrT"),
		chunk("ImpT", words(1, index("erl_eval"), index("expr"), arity)),
		chunk("ExpT", words(1, index(function), 0, entry)),
		chunk("LitT", literalTable(expression)),
	)
}

func literalTable(only etf.Term) []byte {
	literal := etf.Encode(only)
	table := append(words(1, len(literal)), literal...)
	compressed := bytes.NewBuffer(words(len(table)))
	w := zlib.NewWriter(compressed)
	_, _ = w.Write(table) // a buffer takes all
	_ = w.Close()
	return compressed.Bytes()
}

func chunk(id string, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	return slices.Concat([]byte(id), words(len(data)), data, make([]byte, -len(data)&3))
}

func words(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	return data
}
