package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
)

func writeFile(t *testing.T, text string, path ...string) string {
	t.Helper()
	name := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestROSPackageIsFoundUnderTheFirstPrefixThatHasIt(t *testing.T) {
	dir := t.TempDir()
	main := writeFile(t, `<root><include ros_pkg="nav" path="trees/dock.xml"/></root>`, dir, "main.xml")
	for _, prefix := range []string{"overlay", "underlay"} {
		writeFile(t, `<root><BehaviorTree ID="`+prefix+`"><A/></BehaviorTree></root>`, dir, prefix, "share", "nav", "trees", "dock.xml")
		writeFile(t, "", dir, prefix, "share", "ament_index", "resource_index", "packages", "nav")
	}
	writeFile(t, `<root><BehaviorTree ID="leftover"><A/></BehaviorTree></root>`, dir, "other", "share", "nav", "trees", "dock.xml")
	load := func(prefixes ...string) (*project.Project, error) {
		for i, prefix := range prefixes {
			prefixes[i] = filepath.Join(dir, prefix)
		}
		t.Setenv("AMENT_PREFIX_PATH", strings.Join(prefixes, string(filepath.ListSeparator)))
		return project.Load([]string{main}, project.Options{Catalog: stock.Catalog})
	}
	if got := report(load("other", "overlay", "underlay")); got != "*overlay = (A)\n" {
		t.Errorf("got %s", got)
	}
	_, err := load("other")
	wantError(t, err, `main.xml:1:7: cannot include "trees/dock.xml": no prefix in AMENT_PREFIX_PATH has the ROS package "nav"`)
	_, err = load()
	wantError(t, err, "AMENT_PREFIX_PATH is not set")
}

func TestROSPackageIsFoundInTheCheckout(t *testing.T) {
	for name, c := range map[string]struct {
		mission  string   // the folder of the package that has the include
		packages []string // the folders of those called nav
		markers  []string
		want     string
	}{
		"beside it":           {"a/mission", []string{"a/other_name"}, nil, "*a/other_name ="},
		"its own":             {"a/mission", []string{"a/mission"}, nil, "*a/mission ="},
		"in a workspace":      {"src/a/mission", []string{"src/b/c/nav"}, nil, "*src/b/c/nav ="},
		"in a repository":     {"a/b/mission", []string{"c/nav"}, []string{".git/HEAD"}, "*c/nav ="},
		"the nearest":         {"src/a/mission", []string{"src/0/nav", "src/a/nav"}, nil, "*src/a/nav ="},
		"not an ignored one":  {"src/mission", []string{"src/old/nav", "src/nav"}, []string{"src/old/COLCON_IGNORE"}, "*src/nav ="},
		"not one of two":      {"src/mission", []string{"src/a", "src/b"}, nil, `"nav" is both in`},
		"not past the top":    {"src/a/mission", []string{"src/nav"}, []string{"src/a/.git"}, "no package.xml in this checkout"},
		"not by its folder":   {"src/mission", nil, []string{"src/nav/package.xml", "src/nav/dock.xml"}, "no package.xml in this checkout"},
		"not anywhere at all": {"a/b/mission", []string{"c/nav"}, nil, "no package.xml in this checkout"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("AMENT_PREFIX_PATH", "")
			main := writeFile(t, `<root><include ros_pkg="nav" path="dock.xml"/></root>`, dir, c.mission, "trees", "main.xml")
			writeFile(t, `<package><name>mission</name><depend>nav</depend></package>`, dir, c.mission, "package.xml")
			for _, folder := range c.packages {
				writeFile(t, "<package>\n<name> nav </name></package>", dir, folder, "package.xml")
				writeFile(t, `<root><BehaviorTree ID="`+folder+`"><A/></BehaviorTree></root>`, dir, folder, "dock.xml")
			}
			for _, marker := range c.markers {
				writeFile(t, "", dir, marker)
			}
			if got := report(project.Load([]string{main}, project.Options{Catalog: stock.Catalog})); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestACycleIsSeenThroughALink(t *testing.T) {
	dir := t.TempDir()
	main := writeFile(t, `<root><include path="link.xml"/></root>`, dir, "main.xml")
	if err := os.Symlink(main, filepath.Join(dir, "link.xml")); err != nil {
		t.Skip(err)
	}
	_, err := project.Load([]string{main}, project.Options{Catalog: stock.Catalog})
	wantError(t, err, "include cycle")
}
