// Package steer is what a person asks of a simulation, edits and breakpoints, in terms that outlast a change of the tree's file.
package steer

// An Edit sets an entry, a mock's result or a gate's trigger before a tick, or sends an event.
type Edit struct {
	Tick int `json:"tick"`

	Key   string `json:"key,omitempty"` // "" if it is about a node
	Value any    `json:"-"`
	Shown string `json:"value,omitempty"` // the start of Value, as a scenario spells it

	IsEvent bool `json:"event,omitempty"` // Key is its name, and Value its payload

	Node      Place  `json:"node,omitzero"`
	IsTrigger bool   `json:"trigger,omitempty"`
	Result    string `json:"result,omitempty"` // a status, or "" to give the node back to the scenario

	Remark string `json:"remark,omitempty"` // why it has no effect
}
