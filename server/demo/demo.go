// Package demo holds the project that the server shows when it is given none.
//
// Its tests pass and run nearly every line, yet leave flows untaken: through
// higher-order calls, a throw, messages and a gen_server's state.
package demo

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed shop
var shop embed.FS

// Name is what the project is called.
const Name = "shop (demo)"

// Files returns the project's files by path.
func Files() map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(shop, "shop", func(path string, _ fs.DirEntry, _ error) error { // embedded files cannot fail
		if text, err := shop.ReadFile(path); err == nil {
			files[strings.TrimPrefix(path, "shop/")] = string(text)
		}
		return nil
	})
	return files
}
