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
	}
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

func TestACycleIsSeenThroughALink(t *testing.T) {
	dir := t.TempDir()
	main := writeFile(t, `<root><include path="link.xml"/></root>`, dir, "main.xml")
	if err := os.Symlink(main, filepath.Join(dir, "link.xml")); err != nil {
		t.Skip(err)
	}
	_, err := project.Load([]string{main}, project.Options{Catalog: stock.Catalog})
	wantError(t, err, "include cycle")
}
