// Package lint resolves the names of a module and finds the errors that the
// compiler reports after parsing.
package lint
