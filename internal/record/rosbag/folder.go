package rosbag

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/record/sqlitefile"
)

const (
	metadataName = "metadata.yaml"
	maxMetadata  = 4 << 20
)

// Is reports whether a path is a bag's folder, its metadata.yaml, or one file of it.
func Is(path string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false
	case info.IsDir():
		_, err := os.Stat(filepath.Join(path, metadataName))
		return err == nil || slices.ContainsFunc(containersIn(path), func(name string) bool { return Is(filepath.Join(path, name)) })
	case !info.Mode().IsRegular():
		return false
	case filepath.Base(path) == metadataName:
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	if !begins(file, sqlitefile.Magic) {
		return begins(file, mcap.Magic) || begins(file, zstdMagic)
	}
	db, err := sqlitefile.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = db.Close() }()
	return hasBagTables(db)
}

// plainName is a file's name before it was compressed.
func plainName(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".zstd"), ".zst")
}

// containersIn lists the files of a folder in the order of their numbers. One that lies there both compressed
// and plain is listed once, as the plain one, since the compression may not have been finished.
func containersIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder) // what cannot be listed has no files
	for _, e := range entries {
		extension := filepath.Ext(plainName(e.Name()))
		if (extension == ".db3" || extension == ".mcap") && !strings.HasPrefix(e.Name(), "._") && isFile(filepath.Join(folder, e.Name())) {
			names = append(names, e.Name())
		}
	}
	slices.SortStableFunc(names, func(a, b string) int {
		stemA, numberA := splitNumber(a)
		stemB, numberB := splitNumber(b)
		return cmp.Or(cmp.Compare(stemA, stemB), cmp.Compare(numberA, numberB))
	})
	return slices.CompactFunc(names, func(a, b string) bool { return plainName(a) == plainName(b) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// splitNumber takes "run_12.mcap" apart.
func splitNumber(name string) (stem string, number int) {
	name = plainName(name)
	name = strings.TrimSuffix(name, filepath.Ext(name))
	stem = strings.TrimRight(name, "0123456789")
	number, _ = strconv.Atoi(name[len(stem):]) // 0 if there is none
	return stem, number
}

// listedIn returns the files that a folder's metadata names. Old bags name them with their folder.
func listedIn(folder string) (names []string, err error) {
	name := filepath.Join(folder, metadataName)
	if !isFile(name) {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var metadata struct {
		Bag struct {
			Paths []string `yaml:"relative_file_paths"`
		} `yaml:"rosbag2_bagfile_information"`
	}
	if err := yaml.NewDecoder(io.LimitReader(file, maxMetadata)).Decode(&metadata); err != nil {
		return nil, err
	}
	for _, listed := range metadata.Bag.Paths {
		names = append(names, path.Base(strings.ReplaceAll(listed, `\`, "/")))
	}
	return names, nil
}

// list returns the paths of the files to read, in order.
func (r *reader) list(given string) (paths []string, err error) {
	folder := given
	if isFile(given) {
		folder = filepath.Dir(given)
	}
	listed, err := listedIn(folder)
	if name := filepath.Base(given); folder != given && name != metadataName {
		if len(listed) > 1 && slices.Contains(listed, name) {
			r.notef("this is one of the bag's %d files; name its folder to read them all", len(listed))
		}
		return []string{given}, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		r.notef("it has no %s, so its files are read in the order of their numbers", metadataName)
	} else if len(listed) == 0 {
		r.notef("its %s is damaged, so its files are read in the order of their numbers", metadataName)
	}
	names := r.inOrder(containersIn(folder), listed)
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: the bag has no .db3 or .mcap file", given)
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths, nil
}

// inOrder returns the listed files that are there, or all that are there if there are none such.
func (r *reader) inOrder(there, listed []string) (names []string) {
	var missing []string
	for _, name := range listed {
		if i := slices.IndexFunc(there, func(found string) bool { return plainName(found) == plainName(name) }); i >= 0 {
			names, there = append(names, there[i]), slices.Delete(there, i, i+1)
		} else {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		r.notef("%d of the files that its %s lists cannot be found, the first of which is %s", len(missing), metadataName, missing[0])
	}
	if len(names) == 0 {
		return there
	}
	if len(there) > 0 {
		r.notef("%s is left out, since %s does not list it", strings.Join(there, ", "), metadataName)
	}
	return names
}
