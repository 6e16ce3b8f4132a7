package model

import "erlflow/flowgraph"

// All returns every model.
func All() map[flowgraph.MFA]*Model { return models() }
