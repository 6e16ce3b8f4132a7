// Package testset chooses among tests by what they cover: the uses to which Lee
// and others put coverage in "A toolsuite for testing real-time Ada applications".
//
// [Minimize] and [Rank] see a suite as a set-cover problem, and solve it greedily.
// They take each test to cover the same whichever others run.
//
// [Select] finds the tests that a change can affect. A test does the same on two
// versions of a program until it comes to code that differs, so it is enough to
// know what it ran in either. Versions are compared after preprocessing, which takes
// care of headers and macros. Whatever coverage cannot speak for selects every test
// that it might touch.
//
// Select is unsound in one way: a test may depend on what an earlier test left
// behind, in a table or a file, by a route that no flow follows.
package testset
