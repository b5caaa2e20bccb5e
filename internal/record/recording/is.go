package recording

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/record/btlog"
)

// Extensions are the usual ones of recordings, without the dot.
var Extensions = []string{"jsonl", "btlog", "db3"}

// Is tells a recording from a tree by how it begins. The name counts only where that leaves it open, as for a file that is missing.
func Is(path string) bool {
	head := headOf(path)
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	switch text = bytes.TrimSpace(text); {
	case path == Stdin, btlog.KindOf(head) != btlog.NotALog, bytes.HasPrefix(head, []byte(gzipMagic)), bytes.HasPrefix(text, []byte("{")):
		return true
	case bytes.HasPrefix(text, []byte("<")):
		return false
	}
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return extension == "json" || slices.Contains(Extensions, extension)
}

const gzipMagic = "\x1f\x8b"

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
	head, _ := io.ReadAll(io.LimitReader(file, 4096))
	return head
}
