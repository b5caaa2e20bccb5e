package project

// List returns the tree files that paths stand for, each once. Unlike a load, it has no limit on them all
// together, since they are not meant to be loaded together.
func List(paths []string, on Disk) ([]string, error) {
	r := &reader{store: on, seen: map[string]*file{}, listOnly: true}
	r.readAll(paths)
	return r.listed, r.errors.Err()
}
