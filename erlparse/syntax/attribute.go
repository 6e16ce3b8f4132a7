package syntax

import (
	"erlflow/erlparse/ast"
	"erlflow/erlparse/scan"
)

// attribute = "-" atom (declaration | "(" declaration ")") "."
func (p *Parser) attribute() ast.Form {
	p.take()
	name := p.expect(scan.Atom)
	enclosed := p.accept(scan.LParen)
	var form ast.Form
	switch name.Text {
	case "spec", "callback":
		form = p.spec(name.Text == "callback")
		p.finish(enclosed)
	case "record":
		form = p.recordDecl()
		p.finish(enclosed)
	default:
		form = p.declaration(name, enclosed)
	}
	*form.Where() = p.since(0, name.At)
	return form
}

func (p *Parser) finish(enclosed bool) {
	if enclosed {
		p.expect(scan.RParen)
	}
	p.expect(scan.Dot)
}

// as returns e as a node of type N, and otherwise fails with the message.
func as[N ast.Expr](e ast.Expr, message string) N {
	n, ok := e.(N)
	if !ok {
		failAt(e, "%s", message)
	}
	return n
}

// spec = [atom ":"] atom signature {";" signature}
func (p *Parser) spec(callback bool) *ast.Spec {
	spec := &ast.Spec{Callback: callback}
	spec.Name = p.expect(scan.Atom).Text
	if p.accept(scan.Colon) {
		spec.Module = spec.Name
		spec.Name = p.expect(scan.Atom).Text
	}
	for more := true; more; more = p.accept(scan.Semicolon) {
		signature, params := p.signature()
		if spec.Signatures == nil {
			if params.Shape == ast.AnyArityType {
				failAt(params, "syntax error before: '...'")
			}
			spec.Arity = len(params.Args)
		}
		spec.Signatures = append(spec.Signatures, signature)
	}
	return spec
}

// recordDecl = (atom "," | "#" recordName) "{" [fieldDecl {"," fieldDecl}] "}"
func (p *Parser) recordDecl() *ast.RecordDecl {
	const bad = "bad record declaration"
	decl := &ast.RecordDecl{Native: p.Release >= 29 && p.accept(scan.Hash)}
	if decl.Native {
		decl.Name = p.recordName().Text
	} else {
		name := as[*ast.Atom](p.expr(), bad)
		decl.Name = name.Name
		if !p.accept(scan.Comma) {
			failAt(name, bad)
		}
	}
	if !p.accept(scan.LBrace) {
		failAt(p.expr(), bad)
	}
	for more := p.kind != scan.RBrace; more; more = p.accept(scan.Comma) {
		decl.Fields = append(decl.Fields, p.fieldDecl())
	}
	p.expect(scan.RBrace)
	return decl
}

// fieldDecl = atom ["=" expr] ["::" topType]
func (p *Parser) fieldDecl() *ast.FieldDecl {
	first := p.next
	name := p.expr()
	field := new(ast.FieldDecl)
	if match, ok := name.(*ast.Match); ok {
		name = match.Pattern
		field.Default = match.Value
	}
	field.Name = as[*ast.Atom](name, "bad record field")
	if p.accept(scan.ColonColon) {
		field.Type = p.topType()
	}
	field.Loc = p.since(first, field.Name.At)
	return field
}

// declaration = expr "::" topType | exprs
func (p *Parser) declaration(name *scan.Token, enclosed bool) ast.Form {
	first := p.next
	head := p.expr()
	if enclosed && p.kind == scan.RParen && p.peek(1) != scan.Dot { // the parentheses were part of an expression
		p.seek(first - 1)
		head = p.expr()
		enclosed = false
	}
	if p.accept(scan.ColonColon) {
		t := p.topType()
		p.finish(enclosed)
		return p.typeDecl(name, head, t)
	}
	args := p.commaListFrom(head, (*Parser).expr)
	p.finish(enclosed)
	bad := "bad " + name.Text + " declaration"
	switch {
	case name.Text == "module":
		if len(args) == 2 {
			as[*ast.List](args[1], "bad variable list")
			panic(ErrorAt(*name, "parameterized modules are no longer supported"))
		}
		return &ast.Attribute{Name: name.Text, Value: as[*ast.Atom](exactly(1, args, bad)[0], bad)}
	case name.Text == "export":
		return &ast.Export{Functions: funcNames(exactly(1, args, bad)[0])}
	case name.Text == "import":
		return &ast.Import{Module: as[*ast.Atom](head, bad).Name, Functions: funcNames(exactly(2, args, bad)[1])}
	case name.Text == "import_record" && p.Release >= 29:
		return &ast.ImportRecord{Module: as[*ast.Atom](head, bad).Name, Names: recordNames(exactly(2, args, bad)[1])}
	case name.Text == "file":
		path := as[*ast.String](head, bad)
		line := as[*ast.Integer](exactly(2, args, bad)[1], bad)
		return &ast.FileMark{Path: path.Value, Line: countOf(line), Explicit: true}
	case (name.Text == "doc" || name.Text == "moduledoc") && p.Release >= 27:
		return &ast.Attribute{Name: name.Text, Value: documentation(exactly(1, args, "bad doc declaration")[0])}
	default:
		return &ast.Attribute{Name: name.Text, Value: attributeValue(exactly(1, args, "bad attribute")[0])}
	}
}

// exactly returns args if there are n of them, and otherwise fails with the message.
func exactly(n int, args []ast.Expr, message string) []ast.Expr {
	if len(args) != n {
		failAt(args[min(n, len(args)-1)], "%s", message)
	}
	return args
}

func (p *Parser) typeDecl(kind *scan.Token, head ast.Expr, t ast.Type) *ast.TypeDecl {
	decl := &ast.TypeDecl{Kind: kind.Text, Type: t}
	if kind.Text != "type" && kind.Text != "opaque" && (kind.Text != "nominal" || p.Release < 28) {
		panic(ErrorAt(*kind, "bad attribute"))
	}
	bad := "bad " + kind.Text + " declaration"
	call := as[*ast.Call](head, bad)
	decl.Name = as[*ast.Atom](call.Callee, bad).Name
	for _, arg := range call.Args {
		v := as[*ast.Var](arg, "bad type variable")
		if v.Name == "_" {
			failAt(v, "bad type variable")
		}
		decl.Params = append(decl.Params, v)
	}
	return decl
}

// elements returns the elements of a proper list, and otherwise fails with the message.
func elements(e ast.Expr, message string) (elems []ast.Expr) {
	for e != nil {
		list := as[*ast.List](e, message)
		elems = append(elems, list.Elems...)
		e = list.Tail
	}
	return elems
}

func funcNames(list ast.Expr) []ast.FuncName {
	const bad = "bad Name/Arity"
	elems := elements(list, bad)
	names := make([]ast.FuncName, len(elems))
	for i, e := range elems {
		pair := as[*ast.Infix](e, bad)
		if pair.Op != "/" {
			failAt(pair, bad)
		}
		names[i].Name = as[*ast.Atom](pair.X, "bad function name").Name
		names[i].Arity = countOf(as[*ast.Integer](pair.Y, "bad function arity"))
	}
	return names
}

func recordNames(list ast.Expr) (names []string) {
	const bad = "bad native record name"
	for _, e := range elements(list, bad) {
		names = append(names, as[*ast.Atom](e, bad).Name)
	}
	return names
}

func attributeValue(e ast.Expr) ast.Expr {
	value, ok := literal(e, true)
	if !ok {
		failAt(e, "bad attribute")
	}
	return value
}

// documentation checks the value of -doc. It is a literal, except that the key equiv may have a call.
func documentation(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.String, *ast.Binary, *ast.Tuple:
		return attributeValue(e)
	case *ast.Atom:
		if e.Name == "true" || e.Name == "false" || e.Name == "hidden" {
			return e
		}
	case *ast.Map:
		for _, field := range e.Fields {
			field.Key = attributeValue(field.Key)
			key, _ := field.Key.(*ast.Atom)
			if _, isCall := field.Value.(*ast.Call); !isCall || key == nil || key.Name != "equiv" {
				field.Value = attributeValue(field.Value)
			}
			if field.Exact || e.Base != nil {
				failAt(field, "bad attribute")
			}
		}
		return e
	}
	failAt(e, "bad doc declaration")
	return nil
}
