package distinct_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"erlflow/internal/distinct"
)

func TestRepeatsGo(t *testing.T) {
	assert.Equal(t, []int{1, 2, 3}, distinct.Sorted([]int{3, 1, 3, 2, 1}))
	assert.Equal(t, []int{3, 1, 2}, distinct.Stable([]int{3, 1, 3, 2, 1}))
	assert.Equal(t, []string{"B", "a"}, distinct.By([]string{"B", "a", "b", "A"}, strings.ToLower))
}
