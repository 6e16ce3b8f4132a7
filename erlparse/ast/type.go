package ast

// A Type is a type expression: a *NamedType, a *CompoundType or an
// *AnnotatedType, or else an *Atom, a *Var, an *Integer, a *Unary or an *Infix.
type Type = Expr

// Types.
type (
	// NamedType is Name(Args) or Module:Name(Args), built in or not.
	NamedType struct {
		Loc
		Module *Atom // nil for a local or built-in type
		Name   *Atom
		Args   []Type
	}
	// CompoundType is a type that is written with punctuation.
	CompoundType struct {
		Loc
		Shape Shape
		Args  []Type
	}
	// AnnotatedType is Var :: Type.
	AnnotatedType struct {
		Loc
		Var  *Var
		Type Type
	}
)

// A Shape says how a CompoundType is written. Its value is the name that the
// abstract format has for it.
type Shape string

// The shapes, with their Args in order.
const (
	UnionType        Shape = "union"           // A | B | C
	RangeType        Shape = "range"           // Low..High
	NilType          Shape = "nil"             // []
	ListType         Shape = "list"            // [T]
	NonemptyListType Shape = "nonempty_list"   // [T, ...]
	TupleType        Shape = "tuple"           // {A, B}
	MapType          Shape = "map"             // #{Fields}, each an AssocType or an ExactType
	AssocType        Shape = "map_field_assoc" // Key => Value
	ExactType        Shape = "map_field_exact" // Key := Value
	RecordType       Shape = "record"          // #Name{FieldTypes}; Name is an *Atom, or a *Tuple of two for module:name
	FieldType        Shape = "field_type"      // Name :: T
	BinaryType       Shape = "binary"          // <<_:Base, _:_*Unit>>, with 0 for a part left out
	FunType          Shape = "fun"             // fun(Parameters -> Result); fun() has no Args
	ProductType      Shape = "product"         // the parameters (A, B)
	AnyArityType     Shape = "any"             // the parameters (...)
	BoundedFunType   Shape = "bounded_fun"     // FunType when Constraints, each an *AnnotatedType
)
