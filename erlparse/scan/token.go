package scan

import "erlflow/erlparse/source"

// A Token is one word of the language.
type Token struct {
	// Text is the value of an atom, a string, a sigil or a character, the
	// message of an Illegal token, and otherwise the spelling.
	Text string
	source.Span
	At       source.Pos // where Erlang's own tools say that it is: Start, unless a macro moved it
	Kind     Kind
	Prefix   byte // the letter of a Sigil, or 0
	Argument bool // it was passed to a macro, so its neighbors may come from elsewhere
}

// A Kind is the category of a token.
type Kind uint8

// The kinds. Those from Dot on have one spelling each.
const (
	EOF Kind = iota
	Illegal
	Comment
	Atom
	Var
	Integer
	Float
	Char
	String
	Sigil
	Other // a character that no rule of the grammar uses

	Dot    // the full stop that ends a form
	Period // the one in #record.field
	LParen
	RParen
	LBrace
	RBrace
	LBracket
	RBracket
	LBinary
	RBinary
	Comma
	Semicolon
	Colon
	ColonColon
	Bar
	BarBar
	AmpAmp
	Hash
	HashAny
	Question
	Arrow
	Assoc
	Exact
	DotDot
	Ellipsis
	From
	StrictFrom
	BitsFrom
	StrictBitsFrom
	MaybeMatch
	Match
	Send
	Equal
	NotEqual
	Same
	NotSame
	Less
	LessEqual
	Greater
	GreaterEqual
	PlusPlus
	MinusMinus
	Plus
	Minus
	Star
	Slash

	After
	And
	Andalso
	Band
	Begin
	Bnot
	Bor
	Bsl
	Bsr
	Bxor
	Case
	Catch
	Cond
	Div
	Else
	End
	Fun
	If
	Let
	Maybe
	Not
	Of
	Or
	Orelse
	Receive
	Rem
	Try
	When
	Xor
)

var spellings = [...]string{
	Dot: ".", Period: ".", LParen: "(", RParen: ")", LBrace: "{", RBrace: "}", LBracket: "[", RBracket: "]",
	LBinary: "<<", RBinary: ">>", Comma: ",", Semicolon: ";", Colon: ":", ColonColon: "::", Bar: "|", BarBar: "||",
	AmpAmp: "&&", Hash: "#", HashAny: "#_", Question: "?", Arrow: "->", Assoc: "=>", Exact: ":=", DotDot: "..",
	Ellipsis: "...", From: "<-", StrictFrom: "<:-", BitsFrom: "<=", StrictBitsFrom: "<:=", MaybeMatch: "?=",
	Match: "=", Send: "!", Equal: "==", NotEqual: "/=", Same: "=:=", NotSame: "=/=", Less: "<", LessEqual: "=<",
	Greater: ">", GreaterEqual: ">=", PlusPlus: "++", MinusMinus: "--", Plus: "+", Minus: "-", Star: "*", Slash: "/",

	After: "after", And: "and", Andalso: "andalso", Band: "band", Begin: "begin", Bnot: "bnot", Bor: "bor",
	Bsl: "bsl", Bsr: "bsr", Bxor: "bxor", Case: "case", Catch: "catch", Cond: "cond", Div: "div", Else: "else",
	End: "end", Fun: "fun", If: "if", Let: "let", Maybe: "maybe", Not: "not", Of: "of", Or: "or", Orelse: "orelse",
	Receive: "receive", Rem: "rem", Try: "try", When: "when", Xor: "xor",
}

// IsKeyword reports whether the kind is that of a reserved word.
func (k Kind) IsKeyword() bool { return k >= After }

// since returns the first release that has the symbol.
func (k Kind) since() int {
	switch k {
	case AmpAmp, StrictFrom, StrictBitsFrom:
		return 28
	case HashAny:
		return 29
	default:
		return 0
	}
}

// startingWith lists the symbols and reserved words by their first byte, the longest first.
var startingWith = func() (table [256][]Kind) {
	for length := len("receive"); length > 0; length-- {
		for kind := Period; kind <= Xor; kind++ {
			if s := spellings[kind]; len(s) == length {
				table[s[0]] = append(table[s[0]], kind)
			}
		}
	}
	return table
}()

// A Dialect is the version of the language that a text is written in.
type Dialect struct {
	Release int
	Maybe   bool // maybe and else are reserved words
}

// word returns the kind of an unquoted name that starts in lower case.
func (d Dialect) word(name string) Kind {
	for _, kind := range startingWith[name[0]] {
		if spellings[kind] == name && (d.Maybe || kind != Maybe && kind != Else) {
			return kind
		}
	}
	return Atom
}
