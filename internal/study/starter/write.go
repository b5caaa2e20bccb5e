package starter

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Draft is a project file for a folder. What the folder does not show is left in comments.
type Draft struct {
	Name      string
	TreeFiles int
	Open      []string // the keys about which the user has something to decide

	text strings.Builder
}

// Text returns the file's text.
func (d *Draft) Text() []byte { return []byte(strings.TrimSpace(d.text.String()) + "\n") }

// New drafts the project file of a folder. The user may have chosen a target, and may have sourced a distribution.
func New(folder string, chosen, distro spec.Target) (*Draft, error) {
	s, err := newSurvey(folder)
	if err != nil {
		return nil, err
	}
	d := &Draft{Name: filepath.Join(folder, settings.FileName), TreeFiles: s.version3 + s.version4}
	d.comment("Every bt command reads this file for the trees in and below its folder.")
	d.addTarget(s, chosen, distro)
	d.addIgnored(s)
	d.addModels(s)
	if err := d.addEntries(s); err != nil {
		return nil, err
	}
	d.addStandIns(s)
	d.suggest("The names that the program registers for its scripts, with their numbers.", "enums", map[string]int{"DOCKED": 1})
	d.suggest("The folders of ROS packages that an <include> names, if they are neither in this checkout nor in a sourced workspace.",
		"packages", map[string]string{"my_trees": "../my_trees"})
	d.suggest("The level of a rule: off, note, warning or error. 'bt check --help' lists the rules.", "rules", map[string]string{lint.RuleNames()[0]: "note"})
	return d, nil
}

func (d *Draft) addTarget(s *survey, chosen, distro spec.Target) {
	const help = "The release that the robot runs. "
	target, why := s.target(distro)
	switch {
	case chosen != spec.NoTarget:
		d.set(help, "target", chosen.String())
	case target != spec.NoTarget:
		d.set(help+why, "target", target.String())
	default:
		example := spec.Jazzy
		if s.version3 > s.version4 {
			example = spec.Humble
		}
		d.suggest(help+why+" The targets are "+plural.List(spec.TargetNames())+".", "target", example.String())
		if !s.origins[spec.Ticktree] {
			d.Open = append(d.Open, "target")
		}
	}
}

var patternSigns = regexp.MustCompile(`[*?[{]`)

func (d *Draft) addIgnored(s *survey) {
	const help = "Files and folders to pass over."
	var patterns []string
	for _, folder := range s.skipped {
		patterns = append(patterns, "/"+patternSigns.ReplaceAllString(folder, "[$0]"))
	}
	if patterns == nil {
		d.suggest(help, "ignore", []string{"old/*.xml"})
	} else {
		d.set(help+" ROS's build tools pass over these too.", "ignore", patterns)
	}
}

// addModels names them only if that adds no finding, since to name them says that they are complete.
func (d *Draft) addModels(s *survey) {
	const help = "Files that describe all of the program's node types."
	if s.models == nil {
		d.suggest(help+" BT::writeTreeNodesModelXML writes one.", "models", []string{"nodes.xml"})
		return
	}
	var names []string
	for _, file := range s.models {
		names = append(names, s.relative(file))
	}
	if more := d.countFindings(s, s.models) - d.countFindings(s, nil); more > 0 {
		d.suggest(fmt.Sprintf("%s These may be incomplete or out of date: naming them adds %s.", help, plural.Count(more, "warning")), "models", names)
		d.Open = append(d.Open, "models")
	} else {
		d.set(help, "models", names)
	}
}

func (d *Draft) countFindings(s *survey, models []string) (count int) {
	full, _ := filepath.Abs(d.Name)
	for _, f := range lint.Check([]string{s.folder}, lint.Options{Models: models, Unsaved: map[string][]byte{full: d.Text()}}) {
		if f.Severity != lint.Note {
			count++
		}
	}
	return count
}

func (d *Draft) addEntries(s *survey) error {
	const help = "The entries that the program sets. To read any other that no node writes is a warning."
	soFar, err := settings.Parse(d.Name, d.Text())
	if err != nil {
		return err
	}
	setup, err := stock.NewSetup(soFar, stock.Overrides{})
	if err != nil {
		return err
	}
	if needs := lint.Needs(s.files, setup); len(needs) > 0 {
		d.set(help+" The trees read these and never write them, so remove each that the program does not set.", "entries", needs)
		d.Open = append(d.Open, "entries")
	} else {
		d.suggest(help, "entries", []string{"goal"})
	}
	return nil
}

func (d *Draft) addStandIns(s *survey) {
	const help = "The built-in types that run in the place of the program's own controls and decorators."
	standIns := map[string]string{}
	for _, id := range s.unknownParents() {
		standIns[id] = "TYPE"
	}
	if len(standIns) == 0 {
		d.suggest(help, "stand_in", map[string]string{"MyControl": "Sequence"})
		return
	}
	d.suggest(help+" The trees use these, and only you know what each is like.", "stand_in", standIns)
	d.Open = append(d.Open, "stand_in")
}

func (d *Draft) comment(text string) {
	d.text.WriteString("\n# " + strings.Join(term.Wrap(text, 100), "\n# ") + "\n")
}

func (d *Draft) set(help, key string, value any) {
	d.comment(help)
	d.text.WriteString(field(key, value))
}

func (d *Draft) suggest(help, key string, value any) {
	d.comment(help)
	for line := range strings.Lines(field(key, value)) {
		d.text.WriteString("# " + line)
	}
}

func field(key string, value any) string {
	text, _ := yaml.Dump(map[string]any{key: value}, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false)) // texts and numbers cannot fail
	return string(text)
}
