package durable

// A signal says that something has happened since it was last taken. Several sends count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) take() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

// A seat is one goroutine's right to claim a run. It keeps those of a process apart, as the claim does processes.
type seat struct {
	id        string
	requested signal
	left      chan struct{}
}

// sit returns a new seat, or else the one that another goroutine has.
func (db *DB) sit(id string) (_ *seat, isOurs bool) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if taken := db.seats[id]; taken != nil {
		return taken, false
	}
	db.seats[id] = &seat{id, newSignal(), make(chan struct{})}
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
		s.requested.send()
	} else {
		db.stirServers()
	}
}

// stirServers follows anything that may have made a run due.
func (db *DB) stirServers() {
	db.mu.Lock()
	defer db.mu.Unlock()
	for stirred := range db.servers {
		stirred.send()
	}
}
