// Package theme is the look that the browser UI and the static reports share.
package theme

import _ "embed"

// Stylesheet is the design system: colours for light and dark, type, and common parts. It refers to no other file.
//
//go:embed base.css
var Stylesheet string
