package revision

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const sampleDiff = `diff --git a/a b.erl b/a b.erl
--- a/a b.erl	
+++ b/a b.erl	
@@ -3 +3 @@ f() ->
-old
+++ b/not_a_file.erl
@@ -7,2 +6,0 @@
-gone
-gone
@@ -20,0 +19,3 @@
+one
+two
+three
diff --git "a/\303\251.erl" "b/\303\251.erl"
--- /dev/null
+++ "b/\303\251.erl"
@@ -0,0 +1 @@
+new
`

func TestParseDiff(t *testing.T) {
	assert.Equal(t, map[string][]Lines{"a b.erl": {{3, 3}, {19, 21}}, "é.erl": {{1, 1}}}, parseDiff(sampleDiff))
}

func FuzzParseDiff(f *testing.F) {
	f.Add(sampleDiff)
	f.Fuzz(func(t *testing.T, diff string) {
		for _, ranges := range parseDiff(diff) {
			assert.NotEmpty(t, ranges)
		}
	})
}
