// Package analysis is erlflow's Go API, which every front end calls.
package analysis
