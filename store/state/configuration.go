package state

import (
	"github.com/wasmactor/wasmactor/store/entry"
)

// Configuration gathers the types and settings from rows and entries, in memory, and passes over all else.
type Configuration struct {
	rows  Memory
	state *State
}

// Put takes a row of a disk or a checkpoint. All must come before the first entry.
func (c *Configuration) Put(key, value []byte) error {
	if len(key) == 0 || key[0] != tableModule && key[0] != tableSetting {
		return nil
	}
	if c.rows == nil {
		c.rows = Memory{}
	}
	return c.rows.Put(key, value)
}

// Apply takes the next entry.
func (c *Configuration) Apply(e entry.Entry) {
	switch e.(type) {
	case *entry.Deploy, *entry.Setting:
		c.State().Apply(e)
	}
}

// State holds what was gathered.
func (c *Configuration) State() *State {
	if c.state == nil {
		c.state, _, _ = Open(c.rows) // It reads none of those rows.
	}
	return c.state
}
