package beamfile

import (
	"encoding/binary"
	"errors"
)

// A Name names a function. The arity of a fun includes the variables that it captures.
type Name struct {
	Module, Function string
	Arity            int
}

// A Function is a compiled function or fun, as far as its calls go.
type Function struct {
	Name
	Calls []Call // those that name their callee
}

// A Call is a call instruction.
type Call struct {
	Callee Name
	Line   int  // 0 if the file has no lines. A local tail call has that of an earlier instruction
	Tail   bool // the caller's frame is gone while the callee runs
}

// operandCounts has a digit for each instruction, from opcode 1 on. OTP only ever adds instructions.
const operandCounts = "1302322324523232110000211244444444444333333322222222222223331212333332110113222555421122555210122444" +
	"4312111263512235777532256222213408626545454333330117155233400222343224312111630153246243635"

// The opcodes that tell about calls.
const (
	opLabel       = 1
	opFuncInfo    = 2
	opCodeEnd     = 3
	opCall        = 4
	opCallLast    = 5
	opCallOnly    = 6
	opCallExt     = 7
	opCallExtLast = 8
	opCallExtOnly = 78
	opLine        = 153
)

var errUnknownCode = errors.New("its code is damaged, or has an instruction of a later release")

// Functions returns the functions in the module's code.
func (f *File) Functions() ([]Function, error) {
	atoms := f.atoms()
	imports := f.imports(atoms)
	lines := f.lines()
	r := reader{data: f.chunks["Code"]}
	r.take(r.word()) // the header

	var functions []Function
	var localCalls []localCall
	owners := map[int]int{}
	line := 0 // the function of each label
	for !r.failed {
		opcode, operands := r.instruction()
		last := len(functions) - 1
		switch {
		case opcode == opCodeEnd:
			for _, c := range localCalls {
				functions[c.function].Calls[c.call].Callee = functions[owners[c.label]].Name
			}
			return functions, nil
		case opcode == opLine:
			line = at(lines, operands[0])
		case opcode == opFuncInfo:
			functions = append(functions, Function{Name: Name{at(atoms, operands[0]), at(atoms, operands[1]), operands[2]}})
		case last < 0:
		case opcode == opLabel:
			owners[operands[0]] = last
		case opcode == opCall, opcode == opCallLast, opcode == opCallOnly:
			localCalls = append(localCalls, localCall{last, len(functions[last].Calls), operands[1]})
			functions[last].Calls = append(functions[last].Calls, Call{Line: line, Tail: opcode != opCall})
		case opcode == opCallExt, opcode == opCallExtLast, opcode == opCallExtOnly:
			functions[last].Calls = append(functions[last].Calls, Call{at(imports, operands[1]), line, opcode != opCallExt})
		}
	}
	return nil, errUnknownCode
}

// A localCall is a call whose callee is known only by its label so far.
type localCall struct{ function, call, label int }

// at returns an entry of a table, or zero if there is no such entry.
func at[T any](table []T, i int) (entry T) {
	if 0 <= i && i < len(table) {
		entry = table[i]
	}
	return entry
}

// atoms returns the names of the atoms, which count from 1.
func (f *File) atoms() []string {
	r := reader{data: f.chunks["AtU8"]}
	atoms := []string{""}
	count := r.word()
	length := r.byte
	if count < 0 { // from OTP 28 on
		count = -count
		length = r.operand
	}
	for len(atoms) <= count && !r.failed {
		atoms = append(atoms, string(r.take(length())))
	}
	return atoms
}

func (f *File) imports(atoms []string) (imports []Name) {
	r := reader{data: f.chunks["ImpT"]}
	for count := r.word(); len(imports) < count && !r.failed; {
		imports = append(imports, Name{at(atoms, r.word()), at(atoms, r.word()), r.word()})
	}
	return imports
}

// lines returns the lines of the locations, which count from 1.
func (f *File) lines() []int {
	r := reader{data: f.chunks["Line"]}
	lines := []int{0}
	r.take(12) // the version, the flags and the number of instructions
	count := r.word()
	r.word() // the number of files
	for len(lines) <= count && !r.failed {
		if tag, value := r.tagged(); tag == tagInteger { // any other changes the file
			lines = append(lines, value)
		}
	}
	return lines
}

// A reader reads a chunk. Past its end it has failed, and gives zeros.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) take(size int) (bytes []byte) {
	if size < 0 || size > len(r.data) {
		r.data = nil
		r.failed = true
		return nil
	}
	bytes = r.data[:size]
	r.data = r.data[size:]
	return bytes
}

func (r *reader) byte() int { return int(at(r.take(1), 0)) }

func (r *reader) word() int {
	if bytes := r.take(4); bytes != nil {
		return int(int32(binary.BigEndian.Uint32(bytes)))
	}
	return 0
}

// instruction returns the next opcode, with its first operands.
func (r *reader) instruction() (opcode int, operands [3]int) {
	opcode = r.byte()
	if opcode < 1 || opcode > len(operandCounts) {
		r.failed = true
		return 0, operands
	}
	for i := range int(operandCounts[opcode-1] - '0') {
		value := r.operand()
		if i < len(operands) {
			operands[i] = value
		}
	}
	return opcode, operands
}

// The tags of the compact term encoding, and the kinds of extended term.
const (
	tagInteger  = 1
	tagExtended = 7

	extendedList       = 1
	extendedAllocation = 3
	extendedTyped      = 5
)

// operand returns the number in an operand, and passes over the parts of an extended one.
func (r *reader) operand() (value int) {
	for left := 1; left > 0 && !r.failed; left-- {
		var tag int
		tag, value = r.tagged()
		if tag != tagExtended {
			continue
		}
		_, first := r.tagged()
		switch value {
		case extendedList:
			left += first
		case extendedAllocation:
			left += 2 * first
		case extendedTyped:
			left++
		}
	}
	return value
}

// tagged returns a tag and its number. One of more than eight bytes, as only a constant has, reads as zero.
func (r *reader) tagged() (tag, value int) {
	first := r.byte()
	tag = first & 7
	switch {
	case first&0x08 == 0:
		return tag, first >> 4
	case first&0x10 == 0:
		return tag, first>>5<<8 | r.byte()
	case first>>5 == 7:
		r.take(9 + r.byte()>>4) // a larger constant would be a literal
		return tag, 0
	}
	for _, b := range r.take(2 + first>>5) {
		value = value<<8 | int(b)
	}
	return tag, value
}
