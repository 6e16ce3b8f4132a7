// Package beam runs code on a real Erlang VM, with probes that report its paths.
package beam
