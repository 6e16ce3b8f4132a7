package flowgraph

import (
	"slices"

	"erlflow/erlparse/ast"
)

// Defaults may build records whose defaults build records. These bound that expansion.
const (
	maxDefaultDepth = 64
	maxCopiedTerms  = 1 << 20 // in one module
)

// recordRef returns the index of a record in Module.Records.
func (b *builder) recordRef(at ast.Expr, name ast.RecordName) int32 {
	if ref, ok := b.records[name]; ok {
		return ref
	}
	record := Record{Module: name.Module, Name: name.Name, Native: true}
	decl := b.names.Record(name.Name)
	switch from, imported := b.names.ImportedRecord(name.Name); {
	case name.Any || name.Module != "" && (name.Module != b.m.Name || decl == nil || !decl.Native):
	case decl != nil:
		record = b.declaredRecord(decl)
	case imported:
		record.Module = from
	default:
		panic(refuse(at, "record %s undefined", name.Name))
	}
	b.m.Records = append(b.m.Records, record)
	b.records[name] = int32(len(b.m.Records) - 1)
	return b.records[name]
}

func (b *builder) declaredRecord(decl *ast.RecordDecl) Record {
	record := Record{Name: decl.Name, Native: decl.Native, Fields: make([]string, len(decl.Fields))}
	if decl.Native {
		record.Module = b.m.Name
		record.Defaults = make([]TermID, len(decl.Fields))
	}
	for i, field := range decl.Fields {
		record.Fields[i] = field.Name.Name
		if decl.Native && field.Default != nil {
			record.Defaults[i] = b.fieldDefault(field, context{mode: inGuard})
		}
	}
	return record
}

// fieldKey returns the position of a field in its tuple, or the name of a native record's field.
func (b *builder) fieldKey(ref int32, field ast.Expr) TermID {
	record := &b.m.Records[ref]
	if name, ok := field.(*ast.Atom); ok {
		if record.Native {
			return b.atom(name.Name)
		}
		if i := slices.Index(record.Fields, name.Name); i >= 0 {
			return b.smallInt(int32(i + 2))
		}
	}
	panic(refuse(field, "no such field in record %s", record.Name))
}

func (b *builder) recordAccess(e *ast.RecordAccess, in context) TermID {
	ref := b.recordRef(e, e.Name)
	top := len(b.scratch)
	b.push(b.part(e.Base, in))
	b.push(b.fieldKey(ref, e.Field))
	return b.operation(Field, ref, top)
}

func (b *builder) record(e *ast.Record, in context) TermID {
	ref := b.recordRef(e, e.Name)
	native := b.m.Records[ref].Native
	if e.Base == nil && !native {
		return b.recordTuple(e, ref, in)
	}
	top := len(b.scratch)
	kind := Native
	if e.Base != nil {
		kind = Update
		b.push(0)
	}
	// The compiler evaluates a tuple record's new fields before its base.
	if e.Base != nil && native {
		base := b.part(e.Base, in)
		b.scratch[top] = base
	}
	for _, field := range e.Fields {
		b.push(b.pair(Exact, b.fieldKey(ref, field.Name), b.part(field.Value, in)))
	}
	if !native {
		base := b.part(e.Base, in)
		b.scratch[top] = base
	}
	return b.operation(kind, ref, top)
}

// recordTuple lowers a record as the tuple that it is, field by field in the declaration's order.
func (b *builder) recordTuple(e *ast.Record, ref int32, in context) TermID {
	decl := b.names.Record(e.Name.Name)
	given := make([]ast.Expr, len(decl.Fields))
	var others ast.Expr
	for _, field := range e.Fields {
		if _, isWildcard := field.Name.(*ast.Var); isWildcard {
			others = field.Value
		} else {
			given[b.m.Terms[b.fieldKey(ref, field.Name)].Ref-2] = field.Value
		}
	}
	top := len(b.scratch)
	b.push(b.atom(decl.Name))
	for i, field := range decl.Fields {
		switch {
		case given[i] != nil:
			b.push(b.part(given[i], in))
		case others != nil:
			b.push(b.fieldCopy(e, others, in))
		case in.mode == inPattern:
			b.push(b.wildcard)
		default:
			b.push(b.fieldDefault(field, in))
		}
	}
	return b.compound(Tuple, ref, top)
}

// fieldDefault lowers a copy of a field's default at the place that needs it.
func (b *builder) fieldDefault(field *ast.FieldDecl, in context) TermID {
	if field.Default == nil {
		return b.atom("undefined")
	}
	if shared, ok := b.defaults[field]; ok {
		b.copiedTerms += shared.size // whatever prints or compiles the term meets each copy
		b.limitCopies(field)
		return shared.term
	}
	before := b.copiedTerms
	outer := b.inDeclaration
	b.inDeclaration = true
	t := b.fieldCopy(field, field.Default, in)
	b.inDeclaration = outer
	if b.m.Terms[t].Ground {
		b.defaults[field] = groundDefault{t, b.copiedTerms - before}
	}
	return t
}

// A groundDefault is lowered once, and shared.
type groundDefault struct {
	term TermID
	size int // in terms, were nothing shared
}

// fieldCopy lowers a value that is written once and may be needed many times.
func (b *builder) fieldCopy(at, value ast.Expr, in context) TermID {
	b.limitCopies(at)
	terms := len(b.m.Terms)
	copied := b.copiedTerms
	b.defaultDepth++
	t := b.part(value, in)
	b.defaultDepth--
	b.copiedTerms = max(b.copiedTerms+1, copied+len(b.m.Terms)-terms) // the first has the copies within it, shared ones too
	return t
}

func (b *builder) limitCopies(at ast.Expr) {
	if b.defaultDepth >= maxDefaultDepth || b.copiedTerms > maxCopiedTerms {
		panic(refuse(at, "the fields of this record expand to too much code"))
	}
}

// recordInfo lowers a call of record_info/2 to its constant, and returns 0 for any other call.
func (b *builder) recordInfo(e *ast.Call) TermID {
	if !ast.IsAtom(e.Callee, "record_info") || len(e.Args) != 2 {
		return 0
	}
	name, ok := e.Args[1].(*ast.Atom)
	if !ok {
		panic(refuse(e, "illegal record info"))
	}
	ref := b.recordRef(e, ast.RecordName{Name: name.Name})
	fields := b.m.Records[ref].Fields
	top := len(b.scratch)
	if ast.IsAtom(e.Args[0], "size") {
		return b.smallInt(int32(len(fields) + 1))
	}
	for _, field := range fields {
		b.push(b.atom(field))
	}
	return b.endList(top, b.nilTerm)
}

// expandRecordTest turns is_record(X, name) into the is_record/3 that tests for that very record.
func (b *builder) expandRecordTest(callee Callee, args []ast.Expr) (Callee, []ast.Expr) {
	if callee != (Callee{MFA: MFA{"erlang", "is_record", 2}}) {
		return callee, args
	}
	name, ok := args[1].(*ast.Atom)
	if !ok {
		return callee, args
	}
	if _, imported := b.names.ImportedRecord(name.Name); !imported && b.names.Record(name.Name) == nil {
		return callee, args
	}
	callee.Arity = 3
	ref := b.recordRef(name, ast.RecordName{Name: name.Name})
	record := &b.m.Records[ref]
	if record.Native {
		return callee, []ast.Expr{args[0], &ast.Atom{Name: record.Module}, name}
	}
	return callee, []ast.Expr{args[0], name, &ast.Integer{Value: int64(len(record.Fields) + 1)}}
}
