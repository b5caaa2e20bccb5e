//go:build linux || darwin

package project_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
)

func TestPipesAndDevicesAreNotIncluded(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe.xml"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"pipe.xml", "/dev/zero"} {
		main := writeFile(t, `<root><include path="`+target+`"/></root>`, dir, "main.xml")
		_, err := project.Load([]string{main}, project.Options{Catalog: stock.Catalog})
		wantError(t, err, target+`": it is not a regular file`)
	}
	writeFile(t, `<root><BehaviorTree ID="T"><A/></BehaviorTree></root>`, dir, "main.xml")
	if got := report(project.Load([]string{dir}, project.Options{Catalog: stock.Catalog})); got != "*T = (A)\n" {
		t.Errorf("a folder with a pipe in it gave %s", got)
	}
}

func TestAnIncludeLeavesALinkedFolderByItsRealParent(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, `<root><include path="../common.xml"/></root>`, dir, "source", "trees", "main.xml")
	writeFile(t, `<root><BehaviorTree ID="T"><Meant/></BehaviorTree></root>`, dir, "source", "common.xml")
	writeFile(t, `<root><BehaviorTree ID="T"><Namesake/></BehaviorTree></root>`, dir, "common.xml")
	if err := syscall.Symlink(filepath.Join("source", "trees"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	if got := report(project.Load([]string{filepath.Join(dir, "link", "main.xml")}, project.Options{Catalog: stock.Catalog})); got != "*T = (Meant)\n" {
		t.Errorf("got %s", got)
	}
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	_, err := project.Load([]string{"/dev/zero"}, project.Options{Catalog: stock.Catalog})
	wantError(t, err, "limit of 64 MiB")
}
