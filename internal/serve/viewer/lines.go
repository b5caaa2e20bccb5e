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
)

// sourceLines returns the line that defines each node, or "". The header must be that of a tree
// which this process compiled: one from a recording or a peer could name any file.
func sourceLines(h record.Header) []string {
	lines, files := make([]string, len(h.Nodes)), map[string][]string{}
	kept := map[string]string{} // each text once, and apart from its file
	for i, n := range h.Nodes {
		file, done := files[n.File]
		if !done {
			file = readLines(n.File)
			files[n.File] = file
		}
		if n.Line < 1 || n.Line > len(file) {
			continue
		}
		line := strings.TrimSpace(file[n.Line-1])
		if len(line) > maxSourceLine {
			line = strings.ToValidUTF8(line[:maxSourceLine], "") + "…"
		}
		// A tree from an fs.FS has names that may also be those of other files on the disk.
		if strings.Contains(line, n.Type) || strings.Contains(line, "<") || strings.HasSuffix(n.File, ".go") {
			if kept[line] == "" {
				line = strings.Clone(line)
				kept[line] = line
			}
			lines[i] = kept[line]
		}
	}
	return lines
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
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}
