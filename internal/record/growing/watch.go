package growing

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/data/await"
)

// A Stamp stands for the state of a recording that cannot be followed, which is a database or a bag.
type Stamp struct{ path, state string }

// StampOf looks at a file and SQLite's journal of it, or at the files of a folder.
func StampOf(path string) Stamp {
	paths := []string{path, path + "-wal"}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, e := range entries {
			paths = append(paths, filepath.Join(path, e.Name()))
		}
	}
	var state strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 && !strings.HasSuffix(path, "-shm") { // which readers write too
			fmt.Fprintln(&state, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return Stamp{path, state.String()}
}

// AwaitChange returns true when the recording has changed, or false when ctx ends.
func (s Stamp) AwaitChange(ctx context.Context) bool {
	for await.Pause(ctx, time.Second) {
		if StampOf(s.path) != s {
			return true
		}
	}
	return false
}
