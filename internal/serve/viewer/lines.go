package viewer

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/record"
)

const (
	maxSourceFile = 32 << 20
	maxSourceLine = 400 // bytes
	linesAround   = 3
)

// An excerpt is the line that defines a node, with those around it.
type excerpt struct {
	First int      `json:"first"` // the number of the first of Lines
	Lines []string `json:"lines"`
}

// sourceLines returns an excerpt for each node, which may be empty. The header must be that of a tree
// which this process compiled: one from a recording or a peer could name any file.
func sourceLines(h record.Header) []excerpt {
	excerpts, files := make([]excerpt, len(h.Nodes)), map[string][]string{}
	for i, n := range h.Nodes {
		file, done := files[n.File]
		if !done {
			file = readLines(n.File)
			files[n.File] = file
		}
		if n.Line < 1 || n.Line > len(file) {
			continue
		}
		// A tree from an fs.FS has names that may also be those of other files on the disk.
		if line := file[n.Line-1]; strings.Contains(line, n.Type) || strings.Contains(line, "<") || strings.HasSuffix(n.File, ".go") {
			first := max(1, n.Line-linesAround)
			excerpts[i] = excerpt{first, file[first-1 : min(len(file), n.Line+linesAround)]}
		}
	}
	return excerpts
}

func readLines(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, maxSourceFile), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	for i, line := range lines {
		if len(line) > maxSourceLine {
			line = strings.ToValidUTF8(line[:maxSourceLine], "") + "…"
		}
		lines[i] = strings.Clone(line) // so that what was cut is not kept
	}
	return lines
}
