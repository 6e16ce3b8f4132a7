// Package web holds the browser UI: plain ES modules and CSS, which need no build step.
//
// The UI knows the server only through its REST API, and keeps all the state of
// a view in the URL. Its libraries lie prebuilt in static/lib; the folder
// libraries says how they are made. The server adds css/base.css from package
// theme, and css/graph.css from package draw.
package web

import (
	"embed"
	"io/fs"
)

//go:embed static
var static embed.FS

// Files returns the UI, with index.html at its root.
func Files() fs.FS {
	files, _ := fs.Sub(static, "static") // the name is valid
	return files
}
