package durable

import "github.com/ticktree/ticktree/internal/data/await"

// A seat is one goroutine's right to claim a run. It keeps those of a process apart, as the claim does processes.
type seat struct {
	id        string
	requested await.Signal
	left      chan struct{}
}

// sit returns a new seat, or else the one that another goroutine has.
func (db *DB) sit(id string) (_ *seat, isOurs bool) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if taken := db.seats[id]; taken != nil {
		return taken, false
	}
	db.seats[id] = &seat{id, await.NewSignal(), make(chan struct{})}
	return db.seats[id], true
}

func (db *DB) leave(s *seat) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.seats, s.id)
	close(s.left)
}

func (db *DB) requested(id string) {
	db.mu.Lock()
	s := db.seats[id]
	db.mu.Unlock()
	if s != nil {
		s.requested.Send()
	} else {
		db.stirServers()
	}
}

// stirServers follows anything that may have made a run due.
func (db *DB) stirServers() {
	db.mu.Lock()
	defer db.mu.Unlock()
	for stirred := range db.servers {
		stirred.Send()
	}
}
