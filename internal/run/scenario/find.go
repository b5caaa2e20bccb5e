package scenario

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// TreePaths returns where the scenario's trees are, or an error if it names none or one is missing.
func (s *Scenario) TreePaths() (paths []string, err error) {
	var mistakes source.List
	if len(s.Trees) == 0 {
		mistakes.Addf(source.Place(s.File, 0, 0), "the scenario names no tree; add a line such as tree: patrol.xml")
	}
	for _, tree := range s.Trees {
		path := s.Path(tree)
		if _, err := os.Stat(path); err != nil {
			mistakes.Addf(tree.Pos, "cannot read the tree %s: %w", path, errors.Unwrap(err))
		}
		paths = append(paths, path)
	}
	return paths, mistakes.Err()
}

// Resembles reports whether a file is meant to be a scenario, even a wrong one. So does a file that
// cannot be read, for Load to say why.
func Resembles(path string) bool {
	if settings.IsFile(path) {
		return false
	}
	data, err := readFile(path)
	return err != nil || ResemblesText(data)
}

// ResemblesText is Resembles for a file's bytes.
func ResemblesText(data []byte) bool {
	keys := topKeys(data)
	if slices.Contains(keys, "ticktree") { // a trace
		return false
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return slices.Contains([]string{"tree", "expect", "leaves", "at", "ticks", "blackboard", "stand_in"}, key) ||
			source.Nearest(key, slices.Values([]string{"tree", "expect", "leaves"})) != ""
	})
}

var wordBeforeColon = regexp.MustCompile(`(?m)^(\w+)|(\w+)["']?\s*:`)

// topKeys returns the keys at the top of a file. Where YAML finds none, it takes whatever looks like a key.
func topKeys(data []byte) (keys []string) {
	if root := yamldoc.NewReader("").Document(data); root != nil {
		for _, n := range yamldoc.Items(root) {
			for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
				keys = append(keys, n.Content[i].Value)
			}
		}
	}
	if len(keys) == 0 {
		narrow := bytes.ReplaceAll(data, []byte{0}, nil) // from UTF-16
		for _, match := range wordBeforeColon.FindAllSubmatch(narrow, 10_000) {
			keys = append(keys, string(match[1])+string(match[2]))
		}
	}
	return keys
}
