package lint

import (
	"slices"

	"erlflow/erlparse/ast"
	"erlflow/erlparse/format"
)

// A record is what is known of a record's name.
type record struct {
	decl   *ast.RecordDecl // nil for another module's
	fields map[string]*ast.FieldDecl
	broken bool // a default has an error, so the record cannot be built
}

func (r *record) native() bool { return r.decl == nil || r.decl.Native }

// foreign stands for every native record whose fields only the run knows.
var foreign = &record{}

func (c *checker) declareRecord(decl *ast.RecordDecl) {
	name := format.Atom(decl.Name)
	switch c.records[decl.Name] {
	case nil:
	case foreign:
		c.complain(decl, "record %s already imported from %s", name, format.Atom(c.names.importedRecords[decl.Name]))
		return
	default:
		c.complain(decl, "record %s already defined", name)
		return
	}
	r := &record{decl: decl, fields: make(map[string]*ast.FieldDecl, len(decl.Fields))}
	for _, field := range decl.Fields {
		switch {
		case r.fields[field.Name.Name] != nil:
			c.errorf(field, "field %s already defined in record %s", format.Atom(field.Name.Name), name)
			continue
		case !decl.Native:
			c.inDefault = true
			c.expr(field.Default)
			c.undo(0)
			c.inDefault = false
		case !isConstant(field.Default):
			c.errorf(field, "illegal default value for field %s in native record %s", format.Atom(field.Name.Name), name)
		}
		r.fields[field.Name.Name] = field
	}
	r.broken = c.broken
	c.records[decl.Name] = r
}

// isConstant reports whether e, which may be absent, needs no variable, function or record.
func isConstant(e ast.Expr) bool {
	constant := true
	ast.Walk(e, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.Atom, *ast.Integer, *ast.Float, *ast.String, *ast.Tuple, *ast.List, *ast.Map, *ast.MapField,
			*ast.Binary, *ast.Segment, *ast.Unary, *ast.Infix:
		default:
			constant = false
		}
		return constant
	})
	return constant
}

func (c *checker) importRecords(form *ast.ImportRecord) {
	for _, name := range form.Names {
		switch c.records[name] {
		case nil:
		case foreign:
			c.complain(form, "record %s already imported from %s", format.Atom(name), format.Atom(c.names.importedRecords[name]))
		default:
			c.complain(form, "record %s is already defined locally", format.Atom(name))
		}
	}
	for _, name := range form.Names {
		putFirst(c.records, name, foreign)
	}
}

func (c *checker) exportRecords(a *ast.Attribute) {
	for _, name := range atoms(a.Value) {
		if decl := c.names.records[name]; decl == nil {
			c.complain(a, "native record %s undefined", format.Atom(name))
		} else if !decl.Native {
			c.complain(a, "tuple records cannot be exported; only native records can")
		}
	}
}

// findRecord returns the record that n names, or reports that there is none.
func (c *checker) findRecord(n ast.Node, name ast.RecordName) *record {
	if name.Any || name.Module != "" && name.Module != c.m.Name {
		return foreign
	}
	r := c.records[name.Name]
	if r == nil {
		c.errorf(n, "record %s undefined", format.Atom(name.Name))
	}
	return r
}

// requireField reports a field that the record lacks.
func (c *checker) requireField(r *record, field *ast.Atom) {
	if r.fields[field.Name] == nil {
		c.errorf(field, "field %s undefined in record %s", format.Atom(field.Name), format.Atom(r.decl.Name))
	}
}

func (c *checker) recordAccess(e *ast.RecordAccess) {
	if r := c.findRecord(e, e.Name); r != nil && !r.native() {
		c.requireField(r, e.Field)
	}
}

func (c *checker) recordIndex(e *ast.RecordIndex) {
	switch r := c.findRecord(e, ast.RecordName{Name: e.Name}); {
	case r == nil:
	case r.native():
		c.errorf(e, "syntax #%s.%s is only supported for tuple records", format.Atom(e.Name), format.Atom(e.Field.Name))
	default:
		c.requireField(r, e.Field)
	}
}

// recordFields checks the names of e's fields, and their values with check. It
// returns the names, with "" for the wildcard. Unless strict, a field need not exist.
func (c *checker) recordFields(e *ast.Record, r *record, strict bool, check func(ast.Expr)) map[string]bool {
	given := make(map[string]bool, len(e.Fields))
	for _, field := range e.Fields {
		switch name := field.Name.(type) {
		case *ast.Atom:
			if given[name.Name] {
				c.errorf(field, "field %s already defined in record %s", format.Atom(name.Name), format.RecordName(e.Name))
			} else if strict {
				c.requireField(r, name)
			}
			given[name.Name] = true
		case *ast.Var:
			c.wildcardField(e, r, name, given[""])
			given[""] = true
		}
		check(field.Value)
	}
	return given
}

func (c *checker) wildcardField(e *ast.Record, r *record, name *ast.Var, repeated bool) {
	switch {
	case name.Name != "_":
		c.errorf(name, "field %s is not an atom or _ in record %s", format.Atom(name.Name), format.RecordName(e.Name))
	case r.native():
		c.errorf(name, "multi-field initialization (assigning to _) is only supported for tuple records")
	case e.Base != nil:
		c.errorf(name, "meaningless use of _ in update of record %s", format.RecordName(e.Name))
	case repeated:
		c.errorf(name, "'_' initializes no omitted fields")
	}
}

// recordExpr checks the construction or the update of a record, with check for its operands.
func (c *checker) recordExpr(e *ast.Record, check func(ast.Expr)) {
	check(e.Base)
	building := e.Base == nil
	if building && e.Name.Any {
		c.errorf(e, "native record '_' undefined")
		return
	}
	r := c.findRecord(e, e.Name)
	if r == nil {
		return
	}
	before := len(c.diagnostics)
	given := c.recordFields(e, r, !r.native() || building && r.decl != nil, check)
	c.broken = c.broken || building && r.broken
	if building && r.decl != nil && r.native() && len(c.diagnostics) == before {
		for _, field := range r.decl.Fields {
			if field.Default == nil && !given[field.Name.Name] {
				c.errorf(e, "field %s is not initialized in native record %s", format.Atom(field.Name.Name), format.Atom(r.decl.Name))
			}
		}
	}
}

func (c *checker) recordInGuard(e *ast.Record) {
	if e.Base != nil {
		c.illegalGuard(e)
		return
	}
	switch r := c.findRecord(e, e.Name); {
	case r == nil:
	case r.native():
		c.errorf(e, "creating a record in a guard is only supported for tuple records")
	default:
		c.recordExpr(e, c.guardExpr)
		if !c.inMatchSpec && !c.names.allowsDefaults(e) {
			c.illegalGuard(e)
		}
	}
}

func (c *checker) recordPattern(p *ast.Record, mode patternMode) {
	if p.Base != nil {
		c.errorf(p, "illegal pattern")
		return
	}
	r := c.findRecord(p, p.Name)
	if r == nil {
		r = foreign // its variables are still meant to be bound
	}
	given := c.recordFields(p, r, !r.native(), func(value ast.Expr) { c.pattern(value, mode) })
	omitted := func(field *ast.FieldDecl) bool { return !given[field.Name.Name] }
	if i := slices.IndexFunc(p.Fields, isWildcardField); i >= 0 && !r.native() && !slices.ContainsFunc(r.decl.Fields, omitted) {
		c.errorf(p.Fields[i].Name, "'_' initializes no omitted fields")
	}
}

func isRecordTest(module string, f ast.FuncName) bool {
	return f == ast.FuncName{Name: "is_record", Arity: 2} && (module == "" || module == "erlang")
}

// recordTest checks is_record(Term, Name) where Name must be a known record.
func (c *checker) recordTest(call *ast.Call) {
	if name, ok := call.Args[1].(*ast.Atom); ok {
		c.findRecord(name, ast.RecordName{Name: name.Name})
	} else {
		c.illegalGuard(call)
	}
}

var recordInfo = ast.FuncName{Name: "record_info", Arity: 2}

func (c *checker) recordInfo(call *ast.Call) {
	what := call.Args[0]
	name, named := call.Args[1].(*ast.Atom)
	switch {
	case !named || !is[*ast.Atom](what):
		c.errorf(call, "illegal record info")
	case !ast.IsAtom(what, "fields") && !ast.IsAtom(what, "size"):
		c.errorf(what, "illegal record info")
	default:
		if r := c.findRecord(name, ast.RecordName{Name: name.Name}); r != nil && r.native() {
			c.errorf(what, "record_info/2 is only supported for tuple records")
		}
	}
}
