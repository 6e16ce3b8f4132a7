// Package criteria says what each coverage criterion requires, and whether a run has met it.
//
// # Model
//
// A [Criterion] turns a module into a list of requirements. A requirement is a
// sequence of entities, so it can be stored, shown and marked without regard to its criterion.
//
// The criteria of Lee and others ("A toolsuite for testing real-time Ada
// applications") follow from what every run tallies: nodes, rows, edges and
// du-pairs. Those of Maldonado, Chaim and Jino ("Bridging the gap in the presence
// of infeasible paths") are about paths, and Widera's is about whole chains.
// They need a [Recorder] during the run.
//
// # Paths
//
// A path lies within one activation of a function, and is a sequence of blocks:
// stretches that control enters only at the top and in which it does not branch.
//
//  1. A path starts in a block that defines a variable, made-up ones included.
//     The entry block always counts, which gives every function the paper's LDEN property.
//  2. A variable is never assigned again, and recursion makes new ones. So the only
//     loops are comprehensions, and the only redefinition is a generator's taking
//     of an element, which ends the paths that began in an earlier pass.
//  3. A path is covered when it has run to the last node of its last block. As an
//     exception can leave a block halfway, one block alone is a path too.
//  4. An exception that is caught goes along the edge from its try to the handler.
//  5. Blocks, paths and chains pass over what a parse transform has written.
//
// Of the paper's potential associations we list those with an edge. By rule 3
// they imply those with a node.
//
// # Invariants
//
//   - A list of requirements is complete or absent: past the budget there is no list.
//   - A Recorder's memory depends on the program and on its live processes, not on the length of the run.
package criteria
