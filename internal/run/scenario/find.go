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
	// The settings of many other tools have an extends too, so it takes a second field.
	if slices.Contains(keys, "extends") && slices.ContainsFunc(keys, func(key string) bool {
		return slices.Contains([]string{"main", "target", "period", "limit", "enums", "triggers", "decisions", "draws", "values"}, key) ||
			isNear(key, "cases", "checks", "properties")
	}) {
		return true
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return slices.Contains([]string{"at", "ticks", "blackboard", "stand_in", treeOfCase}, key) || isNear(key, "tree", "expect", "leaves")
	})
}

func isNear(key string, fields ...string) bool {
	return slices.Contains(fields, key) || source.Nearest(key, slices.Values(fields)) != ""
}

// treeOfCase is among the topKeys of a file whose cases name their own trees.
const treeOfCase = "cases.*.tree"

func hasCaseWithTree(cases *yaml.Node) bool {
	return cases.Kind == yaml.MappingNode && slices.ContainsFunc(cases.Content, func(c *yaml.Node) bool {
		return c.Kind == yaml.MappingNode && slices.ContainsFunc(c.Content, func(key *yaml.Node) bool { return key.Value == "tree" })
	})
}

var wordBeforeColon = regexp.MustCompile(`(?m)^(\w+)|(\w+)["']?\s*:`)

// topKeys returns the keys at the top of a file. Where YAML finds none, it takes whatever looks like a key.
func topKeys(data []byte) (keys []string) {
	if root := yamldoc.NewReader("").Document(data); root != nil {
		for _, n := range yamldoc.Items(root) {
			for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
				keys = append(keys, n.Content[i].Value)
				if n.Content[i].Value == "cases" && hasCaseWithTree(n.Content[i+1]) {
					keys = append(keys, treeOfCase)
				}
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

// BaseOf returns the file that a scenario extends, if any, even if it has mistakes and cannot be loaded.
func BaseOf(path string) (bases []string) {
	data, _ := readFile(path) // Load says what is wrong
	r := yamldoc.NewReader(path)
	if root := r.Document(data); root != nil {
		for _, p := range r.Pairs(root, "") {
			if p.Key.Text == "extends" {
				bases = append(bases, (&Scenario{File: path}).Path(Text{Text: p.Value.Value}))
			}
		}
	}
	return bases
}
