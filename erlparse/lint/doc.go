// Package lint resolves the names of a module, and finds the errors that the
// compiler's erl_lint reports after parsing, in its words and at its places.
//
// Later stages rely on one invariant: in a function that Check has not marked
// Broken, every variable is safely bound before its use, every pattern and
// guard is legal, and every record and field exists. A called function need
// not exist, since such a call still has a meaning.
//
// The rules of scope, which the code cites by number:
//
//	S1  A body's expressions bind in turn. The operands of one expression do not
//	    see each other's bindings, but what follows sees them all.
//	S2  After case, if or receive, a variable is bound if every branch bound it,
//	    and unsafe if only some did.
//	S3  What try, catch, maybe or the right side of andalso or orelse binds is
//	    unsafe afterwards. A try's "of" section alone may use its body's bindings.
//	S4  Nothing leaves a fun or a comprehension, nor a generator's source. The
//	    head of a fun and the pattern of a generator shadow what is outside.
//	S5  A map key or a segment size in a pattern sees what was bound before the
//	    pattern. A size also sees the earlier segments of its own binary.
//
// Nothing here warns of style, or checks behaviours, documentation or
// deprecation. The time is linear in the size of the module, times the depth
// to which the constructs that bind are nested.
package lint
