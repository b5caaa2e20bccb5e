package suite

import (
	"sync"

	"github.com/ticktree/ticktree/internal/text/source"
)

// A Place is where a node is written. It is the same in every load of its file, by whatever path.
type Place struct {
	file         string // its identity
	line, column int
}

// Files finds Places, and asks the disk about each path once. Goroutines may share it.
type Files struct{ identities sync.Map }

// Place returns the place of a position.
func (f *Files) Place(pos source.Pos) Place {
	id, known := f.identities.Load(pos.File())
	if !known {
		id = identity(pos.File())
		f.identities.Store(pos.File(), id)
	}
	return Place{id.(string), pos.Line(), pos.Column()}
}
