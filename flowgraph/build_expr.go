package flowgraph

import "erlflow/erlparse/ast"

// body lowers a sequence of expressions, with the value of the last going to d.
func (b *builder) body(body []ast.Expr, d *dest) {
	last := len(body) - 1
	for _, e := range body[:last] {
		b.begin(e)
		b.statement(e, &dest{})
	}
	b.begin(body[last])
	b.statement(body[last], d)
}

func (b *builder) statement(e ast.Expr, d *dest) {
	held := b.fn.inUse
	b.value(e, d)
	b.fn.inUse = held
}

// value lowers an expression so that it binds d.
func (b *builder) value(e ast.Expr, d *dest) {
	from := b.pending()
	if match, ok := e.(*ast.Match); ok && d.template.Slot == 0 {
		b.match(match, false)
	} else if t := b.shallow(e); t != 0 {
		b.eval(from, e.Where(), t, d)
	} else {
		b.compute(e, d)
	}
}

// operand lowers an expression to a variable or a constant.
func (b *builder) operand(e ast.Expr) TermID {
	from := b.pending()
	mark := len(b.bindings)
	optional := b.optional
	t := b.shallow(e)
	if term := b.m.Terms[t]; !term.Ground && term.Kind != UseOf {
		d := b.temp()
		if t != 0 {
			b.eval(from, e.Where(), t, &d)
		} else {
			b.compute(e, &d)
		}
		span := e.Where().Span
		t = b.use(b.gather(&d, span), span)
	}
	for i := mark; i < len(b.bindings); i++ {
		b.bindings[i].sibling = true
		b.siblings = append(b.siblings, int32(i))
	}
	b.optional = optional
	return t
}

// shallow lowers an expression whose value is a term over operands, and returns 0 for any other.
func (b *builder) shallow(e ast.Expr) TermID {
	switch e := e.(type) {
	case *ast.Var:
		return b.variable(e, b.lookup(e.Name))
	case *ast.Match:
		return b.match(e, true)
	default:
		return b.structure(e, context{})
	}
}

// variable returns a use of the binding with the given index.
func (b *builder) variable(v *ast.Var, binding int32) TermID {
	if binding == 0 {
		panic(refuse(v, "variable '%s' is unbound", v.Name))
	}
	return b.use(b.capture(b.fn, &b.bindings[binding]), v.Span)
}

func (b *builder) eval(from pending, at *ast.Loc, t TermID, d *dest) {
	b.define(d, b.consume(from, at, Node{Kind: Eval, Term: t}))
}

// compute lowers an expression that is not shallow.
func (b *builder) compute(e ast.Expr, d *dest) {
	switch e := e.(type) {
	case *ast.Call:
		b.call(e, d)
	case *ast.Unary:
		b.apply(&e.Loc, Callee{MFA: MFA{"erlang", e.Op, 1}}, true, d, e.X)
	case *ast.Infix:
		b.infix(e, d)
	case *ast.Fun:
		b.closure(e, d)
	case *ast.FunRef:
		b.funRef(e, d)
	case *ast.Comprehension:
		b.comprehension(e, d)
	default:
		d.name = nil
		b.control(e, d)
	}
}

func (b *builder) infix(e *ast.Infix, d *dest) {
	switch e.Op {
	case "andalso":
		b.shortCircuit(e, AndAlso, d)
	case "orelse":
		b.shortCircuit(e, OrElse, d)
	case "!":
		b.apply(&e.Loc, Callee{MFA: MFA{"erlang", "send", 2}}, true, d, e.X, e.Y)
	default:
		b.apply(&e.Loc, Callee{MFA: MFA{"erlang", e.Op, 2}}, true, d, e.X, e.Y)
	}
}

// match lowers Pattern = Value. If the value is wanted, it returns it as an operand.
func (b *builder) match(e *ast.Match, wanted bool) TermID {
	v, isVar := e.Pattern.(*ast.Var)
	if isVar && v.Name == "_" && !wanted {
		b.value(e.Value, &dest{})
		return 0
	}
	from := b.pending()
	var subject TermID
	// A transform's variable must not take the place of the definition that the user's expression makes.
	hides := e.Pattern.Where().Synthetic() && !e.Value.Where().Synthetic()
	if isVar && v.Name != "_" && b.lookup(v.Name) == 0 && !hides {
		d := b.temp()
		d.name = v
		b.value(e.Value, &d)
		span := e.Value.Where().Span
		value := b.gather(&d, span)
		if b.m.Vars[value].Kind != Named && b.lookup(v.Name) == 0 {
			copied := dest{name: v}
			b.eval(from, &e.Loc, b.use(value, span), &copied)
			value = copied.first
		}
		if b.m.Vars[value].Kind == Named {
			if !wanted {
				return 0
			}
			return b.use(value, v.Span)
		}
		subject = b.use(value, span) // the value has bound the variable, as in X = (X = 1)
	} else {
		subject = b.operand(e.Value)
	}
	b.matchOperand(from, e, subject, false)
	if !wanted {
		return 0
	}
	return b.again(subject)
}

func (b *builder) matchOperand(from pending, e *ast.Match, subject TermID, shadowing bool) {
	node := b.consume(from, &e.Loc, Node{Kind: Match, Args: b.list(subject)})
	pattern := b.pattern(e.Pattern, b.patternAt(node, shadowing))
	b.m.Nodes[node].Term = pattern
	b.attach(from, node, 0)
}

func (b *builder) call(e *ast.Call, d *dest) {
	if callee, bare, ok := b.staticCallee(e); ok {
		callee, args := b.expandRecordTest(callee, e.Args)
		b.apply(&e.Loc, callee, bare, d, args...)
		return
	}
	from := b.pending()
	top := len(b.scratch)
	n := Node{Kind: CallFun, Tail: d.tail}
	if remote, ok := e.Callee.(*ast.Remote); ok {
		n.Kind = CallDynamic
		b.push(b.operand(remote.Module))
		b.push(b.operand(remote.Name))
	} else {
		b.push(b.operand(e.Callee))
	}
	for _, arg := range e.Args {
		b.push(b.operand(arg))
	}
	n.Args = b.pop(top)
	b.define(d, b.consume(from, &e.Loc, n))
}

// staticCallee returns the function that a call names, if it names one.
func (b *builder) staticCallee(e *ast.Call) (callee Callee, bare, ok bool) {
	switch target := e.Callee.(type) {
	case *ast.Atom:
		return b.resolve(target.Name, len(e.Args)), true, true
	case *ast.Remote:
		module, isModule := target.Module.(*ast.Atom)
		name, isName := target.Name.(*ast.Atom)
		if isModule && isName {
			return Callee{MFA: MFA{module.Name, name.Name, len(e.Args)}}, false, true
		}
	}
	return Callee{}, false, false
}

func (b *builder) resolve(name string, arity int) Callee {
	module, local := b.names.Resolve(name, arity)
	callee := Callee{MFA: MFA{module, name, arity}}
	if local {
		callee.Local = b.m.Lookup(name, arity)
	}
	return callee
}

// apply lowers a call of a known function or operator.
func (b *builder) apply(at *ast.Loc, callee Callee, bare bool, d *dest, args ...ast.Expr) {
	from := b.pending()
	top := len(b.scratch)
	for _, arg := range args {
		b.push(b.operand(arg))
	}
	n := Node{Kind: Builtin, Bare: bare, Ref: b.callee(callee), Args: b.pop(top)}
	switch class := builtinOf(callee.MFA); {
	case class == ordinary || callee.Local != 0:
		n.Kind = Call
		n.Tail = d.tail
	case class == raises:
		n.Kind = Raise
	case class == sends:
		n.Kind = Send
		n.Ref = b.callee(Callee{MFA: MFA{"erlang", "send", 2}})
	}
	b.define(d, b.consume(from, at, n))
}

func (b *builder) funRef(e *ast.FunRef, d *dest) {
	module, isModule := e.Module.(*ast.Atom)
	name, isName := e.Name.(*ast.Atom)
	arity, isArity := e.Arity.(*ast.Integer)
	var callee Callee
	switch {
	case isName && isArity && e.Module == nil:
		callee = b.resolve(name.Name, int(arity.Value))
	case isName && isArity && isModule:
		callee.MFA = MFA{module.Name, name.Name, int(arity.Value)}
	default:
		b.apply(&e.Loc, Callee{MFA: MFA{"erlang", "make_fun", 3}}, false, d, e.Module, e.Name, e.Arity)
		return
	}
	b.define(d, b.emit(&e.Loc, Node{Kind: FunRef, Bare: e.Module == nil, Ref: b.callee(callee)}))
}
