// Package editors has no code. Its tests use erlflow as editors do: through the
// API, through the manual's examples, and through the plugin in a real Neovim.
package editors
