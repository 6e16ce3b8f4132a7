package project

import "erlflow/erlparse/ast"

// tagged takes {Key, Args...} apart. Any other term has the key "".
func tagged(term ast.Expr) (key string, args []ast.Expr) {
	if tuple, ok := term.(*ast.Tuple); ok && len(tuple.Elems) > 0 {
		return text(tuple.Elems[0]), tuple.Elems[1:]
	}
	return "", nil
}

func elements(term ast.Expr) []ast.Expr {
	if list, ok := term.(*ast.List); ok {
		return list.Elems
	}
	return nil
}

// text returns the text of an atom or a string, else "".
func text(term ast.Expr) string {
	switch term := term.(type) {
	case *ast.Atom:
		return term.Name
	case *ast.String:
		return term.Value
	}
	return ""
}

// texts returns the atoms and strings in a list.
func texts(list ast.Expr) (all []string) {
	for _, term := range elements(list) {
		if t := text(term); t != "" {
			all = append(all, t)
		}
	}
	return all
}

func isList(term ast.Expr) bool {
	_, ok := term.(*ast.List)
	return ok
}

// properties returns the values of a key in a property list, as proplists:get_all_values does.
func properties(list []ast.Expr, key string) (values []ast.Expr) {
	for _, term := range list {
		if tag, args := tagged(term); tag == key && len(args) == 1 {
			values = append(values, args[0])
		} else if text(term) == key {
			values = append(values, &ast.Atom{Name: "true"})
		}
	}
	return values
}
