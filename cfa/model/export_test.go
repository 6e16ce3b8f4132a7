package model

import "erlflow/flowgraph"

// All returns every model.
func All() map[flowgraph.MFA]*Model { return models() }

// Servers are the behaviours that keep a state.
var Servers = []*Behaviour{GenServer, genStatem, genEvent}

// GenStatem has the callbacks of both modes.
var GenStatem = genStatem
