package recording

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/rosbag"
)

// Extensions are the usual ones of recordings, without the dot.
var Extensions = []string{"jsonl", "btlog", "db3", "btdb", "db", "fbl", "gz", "mcap"}

var traceStart = regexp.MustCompile(`^\{\s*"tick(tree)?"\s*:`)

// Holds reports whether a file surely is a recording, by how it begins.
func Holds(path string) bool {
	head := unzipHead(headOf(path))
	return btlog.KindOf(head) != btlog.NotALog && len(head) >= btlog.HeadSize || traceStart.Match(textOf(head)) || head != nil && rosbag.Is(path)
}

// Is chooses between a recording and a tree, where either may be given. The name counts only if the content is neither's,
// as in a file that is missing, empty or damaged.
func Is(path string) bool {
	head := headOf(path)
	switch extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); {
	case path == Stdin, Holds(path), rosbag.Is(path):
		return true
	case bytes.HasPrefix(textOf(head), []byte("<")), extension == "xml", extension == "btproj":
		return false
	default:
		return head != nil || extension == "json" || slices.Contains(Extensions, extension)
	}
}

// IsStream reports whether a recording is read from its start to its end, as a bag and a database are not.
func IsStream(path string) bool {
	return !rosbag.Is(path) && btlog.KindOf(unzipHead(headOf(path))) != btlog.Database
}

func textOf(head []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	return bytes.TrimSpace(text)
}

// headOf leaves a pipe alone, which can be read only once.
func headOf(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, headSize))
	return head
}
