package settings

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/yamldoc"
)

// Parse reads the project file that is at name. It reports all mistakes at once, beside what it could read.
func Parse(name string, text []byte) (*Settings, error) {
	r := reader{yamldoc.NewReader(name), &Settings{File: name, Dir: filepath.Dir(name)}}
	if root := r.Document(text); root != nil {
		r.Fields(root, "{target: humble}", r.fields())
	}
	return r.into, r.Errors.Err()
}

type reader struct {
	*yamldoc.Reader
	into *Settings
}

func (r reader) fields() yamldoc.Fields {
	s := r.into
	return yamldoc.Fields{
		"target":   func(n *yaml.Node) { s.Target = r.Target(n) },
		"models":   func(n *yaml.Node) { s.Models = r.list(n, r.path) },
		"stand_in": r.standIns,
		"enums":    func(n *yaml.Node) { s.Enums = r.Enums(n) },
		"entries":  func(n *yaml.Node) { s.Entries = r.list(n, r.entry) },
		"packages": r.packages,
		"includes": func(n *yaml.Node) { s.Includes = r.list(n, r.path) },
		"ignore":   func(n *yaml.Node) { s.ignored = r.list(n, r.pattern) },
		"rules":    r.rules,
	}
}

func (r reader) list(n *yaml.Node, read func(*yaml.Node) string) []string {
	if n.Style == 0 && strings.Contains(n.Value, ",") && !strings.Contains(n.Value, "{") {
		r.Want(n, "one item, or several in [brackets]")
		return nil
	}
	all := []string{}
	for _, item := range yamldoc.Items(n) {
		all = append(all, read(item))
	}
	return all
}

func withSlashes(text yamldoc.Text) string { return strings.ReplaceAll(text.Text, `\`, "/") }

func (r reader) path(n *yaml.Node) string {
	name := filepath.FromSlash(withSlashes(r.Text(n, "a path")))
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.into.Dir, name)
	}
	if _, err := os.Stat(name); err != nil {
		r.Errorf(n, "cannot read %s: %w; a path here begins at this file's folder", name, errors.Unwrap(err))
	}
	return name
}

// entry also takes a name as a tree writes it, which YAML reads as a mapping unless it has quotes.
func (r reader) entry(n *yaml.Node) string {
	if n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) == 2 && n.Content[1].Value == "" && yamldoc.IsNull(n.Content[1]) {
		n = n.Content[0]
	}
	return strings.TrimPrefix(strings.Trim(r.Text(n, "the name of an entry").Text, "{}"), "@")
}

// pattern anchors one that has a slash before its end, and lets any other match at every depth.
func (r reader) pattern(n *yaml.Node) string {
	pattern := strings.TrimRight(withSlashes(r.Text(n, "a path or a pattern")), "/")
	if strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern) {
		r.Want(n, `a pattern such as "old/*.xml"`)
	}
	if !strings.Contains(pattern, "/") {
		return "**/" + pattern
	}
	return strings.TrimPrefix(path.Clean(pattern), "/")
}

func (r reader) standIns(n *yaml.Node) {
	for _, p := range r.Pairs(n, "{MyControl: Sequence}") {
		as := r.Text(p.Value, "a node type such as Sequence")
		r.into.StandIns = append(r.into.StandIns, project.StandIn{Type: p.Key.Text, As: as.Text, Pos: as.Pos})
	}
}

func (r reader) packages(n *yaml.Node) {
	r.into.Packages = map[string]string{}
	for _, p := range r.Pairs(n, "{my_trees: src/my_trees}") {
		r.into.Packages[p.Key.Text] = r.path(p.Value)
	}
}

func (r reader) rules(n *yaml.Node) {
	for _, p := range r.Pairs(n, "{busy-loop: off}") {
		level := strings.ToLower(p.Value.Value)
		if !slices.Contains(Levels, level) {
			r.Want(p.Value, "off, note, warning or error")
		}
		r.into.Rules = append(r.into.Rules, Rule{p.Key, level})
	}
}
