package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"

	"github.com/ticktree/ticktree/internal/text/source"
)

// version changes when an old reader would misread a new file. A field that it may ignore needs no new version.
const version = 1

var start = regexp.MustCompile(`^(\x{FEFF})?\s*\{\s*"ticktree_baseline"\s*:`)

// Begins reports whether a file begins as a baseline does.
func Begins(head []byte) bool { return start.Match(head) }

// Bytes gives the file. Each finding has a line, so that changes merge well.
func (b *Baseline) Bytes() ([]byte, error) {
	out := bytes.NewBuffer(fmt.Appendf(nil, `{"ticktree_baseline": %d, "findings": [`, version))
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, e := range b.entries {
		if i > 0 {
			out.WriteString(",")
		}
		out.WriteString("\n  ")
		if err := encoder.Encode(e); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n]}\n")
	return out.Bytes(), nil
}

// Read reads a baseline's file.
func Read(name string) (*Baseline, error) {
	data, err := os.ReadFile(name)
	file := &source.File{Name: name, Text: string(bytes.TrimPrefix(data, []byte("\uFEFF")))}
	whole := source.Place(name, 0, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, source.Errorf(whole, "there is no such baseline; bt check --write-baseline makes one")
	} else if err != nil {
		return nil, err
	}
	var stored struct {
		Version  int     `json:"ticktree_baseline"`
		Findings []entry `json:"findings"`
	}
	err = json.Unmarshal([]byte(file.Text), &stored)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case stored.Version > version:
		return nil, source.Errorf(whole, "this baseline is of version %d, and this bt reads version %d; use a newer bt", stored.Version, version)
	case isSyntax && Begins(data):
		return nil, source.Errorf(file.At(int(syntax.Offset)-1), "the baseline is damaged: %w", err)
	case stored.Version < 1:
		return nil, source.Errorf(whole, "this is not a baseline; bt check --write-baseline makes one")
	case isMismatch:
		return nil, source.Errorf(file.At(int(mismatch.Offset)-1), "the baseline is damaged: it cannot have this %s here", mismatch.Value)
	}
	return &Baseline{folderOf(name), stored.Findings}, err
}
