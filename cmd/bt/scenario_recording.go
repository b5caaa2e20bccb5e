package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/run/incident"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func writeIncident(cmd *cobra.Command, path string, trees, models []string, output, main string, within moment.Range) (err error) {
	var excerpt *incident.Excerpt
	if rosbag.Is(path) {
		excerpt, trees, err = readBagExcerpt(cmd, path, trees, main, within)
	} else {
		excerpt, err = readExcerpt(cmd, path, within)
	}
	if err != nil {
		return err
	}
	if len(trees) == 0 {
		trees = filesOf(excerpt.Header, path)
	}
	o := incident.Options{Name: filepath.Base(path), Main: main}
	if path == recording.Stdin {
		o.Name = "a recording"
	}
	if o.Project, err = loadForRecording(cmd, path, excerpt.Header, slices.Concat(trees, models)); err != nil {
		return err
	}
	if len(trees) == 0 {
		printNotices(cmd, path, []string{"Its tree's files were not found, so the scenario names none. Give them after the recording."})
	} else if o.Trees, err = relativeTo(output, slices.Concat(trees, models)); err != nil {
		return err
	}
	in, err := incident.Follow(excerpt, o.Project)
	if err != nil {
		return exitOnDeparture(path, err)
	}
	draft, err := in.Scenario(o)
	if err != nil {
		return err
	}
	if err := saveScenario(cmd, output, draft.Text); err != nil {
		return err
	}
	if output != "" {
		printNotices(cmd, output, draft.Notes)
		try := "bt test"
		if len(trees) == 0 {
			try = "bt run TREE.xml --scenario"
		}
		cmd.PrintErrln(term.Safe(fmt.Sprintf("Wrote %s. Try it with: %s %[1]s", output, try)))
	}
	if draft.Problem != "" {
		return exitWith(exitNotHeld, fmt.Errorf("%s: %s\nThe scenario is right only up to there", path, draft.Problem))
	}
	return nil
}

func readExcerpt(cmd *cobra.Command, path string, within moment.Range) (*incident.Excerpt, error) {
	source, done, err := openRecording(cmd, path)
	if err != nil {
		return nil, err
	}
	defer done()
	return excerptOf(path, source, within)
}

func excerptOf(path string, source record.Source, within moment.Range) (*incident.Excerpt, error) {
	excerpt, err := incident.Read(source, record.IsLog(source), within)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return excerpt, nil
}

// readBagExcerpt takes a bag to have run the trees, unless --xml names others. It returns those that the scenario is to name.
func readBagExcerpt(cmd *cobra.Command, path string, trees []string, main string, within moment.Range) (*incident.Excerpt, []string, error) {
	paths := trees
	if cmd.Flags().Changed("xml") {
		paths = xmlPaths(cmd)
	}
	ran, err := loadBagTrees(cmd, paths, main)
	if err != nil {
		return nil, nil, err
	}
	if len(ran) == 0 {
		return nil, nil, fmt.Errorf("%s is a bag, which does not hold its tree; name the tree that ran after it", path)
	}
	source, done, err := openWith(cmd, path, bagOptions(cmd, ran))
	if errors.Is(err, nav2log.ErrMisfit) {
		return nil, nil, fmt.Errorf("%w; name with --xml every tree that ran in the bag, also outside the range", err)
	} else if err != nil {
		return nil, nil, err
	}
	defer done()
	excerpt, err := excerptOf(path, source, within)
	if err != nil || len(ran) == 1 {
		return excerpt, trees, err
	}
	headers := map[string]record.Header{}
	for _, t := range ran {
		headers[t.File] = t.Header
	}
	if excerpt.KeepOneTree(record.GoalsOf(source), headers); !cmd.Flags().Changed("xml") {
		return excerpt, nil, nil // the header names the one that is left
	}
	trees, err = editedForm(cmd, excerpt.Header, trees, main)
	return excerpt, trees, err
}

// editedForm chooses, if paths hold the trees of several goals, the files of the one that has the name of the tree that ran.
func editedForm(cmd *cobra.Command, ran record.Header, paths []string, main string) ([]string, error) {
	edited, err := loadBagTrees(cmd, paths, main)
	if err != nil || len(edited) < 2 {
		return paths, err
	}
	name := filepath.Base(ran.Nodes[0].File)
	for _, t := range edited {
		if filepath.Base(t.File) == name {
			return filesOf(t.Header, ""), nil
		}
	}
	return nil, fmt.Errorf("the range ran %s, and no edited tree is named %s; name the one file that replaces it", ran.Nodes[0].File, name)
}

var completeRecordingsAndTrees = completeFiles(slices.Concat(recording.Extensions, []string{"xml", "btproj"})...)

// exitOnDeparture tells a recording that does not follow its tree from one that cannot be used.
func exitOnDeparture(path string, err error) error {
	if _, departs := errors.AsType[*incident.DepartureError](err); departs {
		return exitWith(exitNotHeld, fmt.Errorf("%s: %w", path, err))
	}
	return err
}

func printNotices(cmd *cobra.Command, file string, texts []string) {
	for _, text := range texts {
		cmd.PrintErrln(term.Safe(file + ": notice: " + text))
	}
}

// filesOf returns the files that a header names, if they are all here or all beside the recording.
func filesOf(h record.Header, recordingPath string) []string {
	for _, folder := range []string{"", filepath.Dir(recordingPath)} {
		var files []string
		for _, n := range h.Nodes {
			if file := filepath.Join(folder, n.File); !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
		if !slices.ContainsFunc(files, func(file string) bool {
			info, err := os.Stat(file)
			return err != nil || !info.Mode().IsRegular() || !project.IsTreeFile(file)
		}) {
			return files
		}
	}
	return nil
}

// loadForRecording loads trees for the flag's target, or else for the recording's.
func loadForRecording(cmd *cobra.Command, path string, h record.Header, trees []string) (p *project.Project, err error) {
	target := targetOf(cmd)
	if target == spec.NoTarget && h.Target != "" {
		if target, err = spec.ParseTarget(h.Target); err != nil {
			return nil, fmt.Errorf("%s: %w; choose one with --target", path, err)
		}
	}
	if len(trees) == 0 {
		if target == spec.NoTarget {
			target, err = targetAt(cmd, path)
		}
		return &project.Project{Catalog: stock.For(target)}, err
	}
	if p, err = loadProject(cmd, trees, target); err == nil && p.Catalog.Target() != target {
		printNotices(cmd, path, []string{fmt.Sprintf("it was recorded for no target, and the project file says %v", p.Catalog.Target())})
	}
	return p, err
}
