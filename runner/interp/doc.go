// Package interp is the embedded interpreter.
package interp
