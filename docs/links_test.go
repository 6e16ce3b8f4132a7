// Package docs_test checks the manual's links. Its examples are run by the
// tests of cmd/erlflow, server, editors and analysis/criteria.
package docs_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```.*?^```")
	code        = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a page without its blocks of code.
func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return fenced.ReplaceAllString(string(text), "")
}

// anchors returns the names that GitHub and GitLab give a page's headings.
func anchors(page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestLinksResolve(t *testing.T) {
	for _, page := range append(pages(t), "../README.md") {
		for _, l := range link.FindAllStringSubmatch(code.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(l[1], "://") {
				continue
			}
			target := filepath.Join(filepath.Dir(page), cmp.Or(l[1], filepath.Base(page)))
			if _, err := os.Stat(target); assert.NoError(t, err, page) && l[2] != "" {
				assert.Contains(t, anchors(prose(t, target)), l[2], "%s links to %s", page, target)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := prose(t, "../README.md")
	for _, page := range pages(t) {
		assert.Contains(t, readme, "(docs/"+page+")")
	}
}
