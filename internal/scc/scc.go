// Package scc finds the strongly connected components of a graph, by Tarjan's
// algorithm. It keeps its own stack, since data-flow graphs have very long paths.
package scc

// Components numbers the components of a graph whose vertices are 0 to n-1.
// An edge never leads to a component with a higher number.
func Components[V ~int32](n int, successors func(V) []V) (component []int32, count int) {
	type visit struct {
		vertex V
		index  int32
		rest   []V
	}
	const unassigned = -1
	component = make([]int32, n)
	low := make([]int32, n) // 0 until visited
	var (
		path    []visit
		pending []V
		clock   int32
	)
	enter := func(v V) {
		clock++
		low[v] = clock
		component[v] = unassigned
		path = append(path, visit{v, clock, successors(v)})
		pending = append(pending, v)
	}
	for root := range V(n) {
		if low[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if len(top.rest) > 0 {
				next := top.rest[0]
				if low[next] == 0 {
					enter(next)
					continue
				}
				if component[next] == unassigned {
					low[top.vertex] = min(low[top.vertex], low[next])
				}
				top.rest = top.rest[1:]
				continue
			}
			if low[top.vertex] == top.index {
				for component[top.vertex] == unassigned {
					last := len(pending) - 1
					component[pending[last]] = int32(count)
					pending = pending[:last]
				}
				count++
			}
			path = path[:len(path)-1]
		}
	}
	return component, count
}
