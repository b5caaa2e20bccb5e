package recording

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/record/rosbag"
)

// refuseFolder is for a path that is no bag.
func refuseFolder(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || path == Stdin {
		return nil
	}
	entries, _ := os.ReadDir(path) // what cannot be listed has no bags
	for _, e := range entries {
		if inner := filepath.Join(path, e.Name()); e.IsDir() && rosbag.Is(inner) {
			return fmt.Errorf("%s is a folder of bags; name one of them, such as %s", path, inner)
		}
	}
	return fmt.Errorf("%s is a folder, but no ROS 2 bag: it has no metadata.yaml and no .db3 or .mcap file of one; name a recording's file", path)
}

// refuseBag knows the bags that cannot be read as they come, by their first bytes.
func refuseBag(head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte("#ROSBAG")):
		return errors.New("this is a ROS 1 bag, and only those of ROS 2 can be read")
	case bytes.HasPrefix(head, []byte(mcap.Magic)):
		return errors.New("a bag cannot be read from a pipe or through gzip; give the name of the plain .mcap file")
	}
	return nil
}
