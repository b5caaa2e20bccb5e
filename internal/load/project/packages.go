package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

const (
	manifestName = "package.xml"
	amentPath    = "AMENT_PREFIX_PATH"
	mostFolders  = 50_000 // that one search of a checkout reads
)

// ignoreMarkers are the files that keep ROS's build tools out of a folder.
var ignoreMarkers = []string{"COLCON_IGNORE", "AMENT_IGNORE", "CATKIN_IGNORE"}

// IsNoSource reports whether ROS's build tools pass over a folder, as they do those that they have made.
func IsNoSource(dir string) bool {
	return slices.ContainsFunc(ignoreMarkers, func(marker string) bool { return isFile(filepath.Join(dir, marker)) })
}

// findPackage returns the folder of a ROS package that the file from names.
func findPackage(name, from string) (string, error) {
	prefixes := slices.DeleteFunc(filepath.SplitList(os.Getenv(amentPath)), func(prefix string) bool { return prefix == "" })
	for _, prefix := range prefixes {
		if isFile(filepath.Join(prefix, "share", "ament_index", "resource_index", "packages", name)) {
			return filepath.Join(prefix, "share", name), nil
		}
	}
	switch found := findInCheckout(name, from); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return "", fmt.Errorf("the ROS package %q is both in %s and in %s; source the workspace's setup file, or put a %s in one of them", name, found[0], found[1], ignoreMarkers[0])
	case len(prefixes) == 0:
		return "", fmt.Errorf("no %s in this checkout names the ROS package %q, and %s is not set; source the workspace's setup file", manifestName, name, amentPath)
	}
	return "", fmt.Errorf("no prefix in %s has the ROS package %q in its ament index, and no %s in this checkout names it", amentPath, name, manifestName)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// findInCheckout returns the folders of that package which are nearest to a file.
func findInCheckout(name, from string) []string {
	start, err := filepath.Abs(filepath.Dir(from))
	if err != nil {
		return nil
	}
	cwd, _ := os.Getwd()
	s := packageSearch{name: name}
	for _, dir := range checkoutAround(start, cwd) {
		if s.visit(dir); len(s.found) > 0 {
			break
		}
		s.done = dir
	}
	for i, dir := range s.found { // so that messages name all files alike
		if relative, err := filepath.Rel(cwd, dir); err == nil && !filepath.IsAbs(from) {
			s.found[i] = relative
		}
	}
	return s.found
}

// checkoutAround lists a folder and those above it, up to the top of its Git repository. Outside one,
// it goes as far as the highest of these: the folder that holds its package, the src above that, and cwd.
func checkoutAround(dir, cwd string) []string {
	var dirs []string
	reach, inPackage, inWorkspace := 1, false, false
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
		switch {
		case !inPackage && isFile(filepath.Join(dir, manifestName)):
			inPackage, reach = true, len(dirs)+1
		case inPackage && !inWorkspace && filepath.Base(dir) == "src":
			inWorkspace, reach = true, len(dirs)
		case dir == cwd:
			reach = len(dirs)
		}
	}
	return dirs[:min(reach, len(dirs))]
}

type packageSearch struct {
	name    string
	done    string // a folder that has been searched
	folders int
	found   []string
}

// visit looks in and below a folder as the build tools do, to which a package holds no other.
func (s *packageSearch) visit(dir string) {
	if s.folders++; dir == s.done || s.folders > mostFolders {
		return
	}
	if IsNoSource(dir) {
		return
	}
	if manifest := filepath.Join(dir, manifestName); isFile(manifest) {
		if packageName(manifest) == s.name {
			s.found = append(s.found, dir)
		}
		return
	}
	entries, _ := os.ReadDir(dir) // what cannot be read holds no package that we could use
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			s.visit(filepath.Join(dir, entry.Name()))
		}
	}
}

func packageName(manifest string) string {
	in, err := os.Open(manifest)
	if err != nil {
		return ""
	}
	defer func() { _ = in.Close() }()
	if doc, _ := xmldoc.Read(manifest, in, 0, &xmldoc.Budget{}); doc != nil {
		for e := range doc.Root.Named("name") {
			name, _ := e.Text()
			return name
		}
	}
	return ""
}
