// Package analysis has no code of its own. Its packages are erlflow's Go API, and a run's data goes one way through them:
//
//	project    finds the modules, and how to read them
//	snapshot   parses and lowers them, and solves their edges and flows
//	measure    runs tests on a snapshot, and returns what they did
//	store      keeps that in files
//	coverage   joins stored data to a snapshot: figures, gaps and requirements
//	ide        answers at a cursor, in unsaved text
//	report     writes coverage for people and for other tools
//
// The example takes a module through them. docs/architecture.md has the whole order.
package analysis
