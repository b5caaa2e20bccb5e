package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
)

// A counterexample is a scenario like any other, and people edit one into a test. So that such work
// is not overwritten, its last line has a checksum of the lines above.

const (
	checksumLabel    = "# bt may replace this file until it is edited. Checksum: "
	oldChecksumLabel = "# bt verify may replace this file until it is edited. Checksum: "
)

// headline matches the first line of a counterexample. It alone marks those of releases that wrote no checksum.
var headline = regexp.MustCompile(`^# (Violated|Differs|Holds|Not proved|Unknown|Worst): `)

func withChecksum(text []byte) []byte {
	sum := sha256.Sum256(text)
	return fmt.Appendf(slices.Clip(text), "%s%x\n", checksumLabel, sum[:8])
}

// readLines reads a file with \n for its line ends, since git may have changed them.
func readLines(name string) ([]byte, error) {
	text, err := os.ReadFile(name)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

// counterexampleContent tells what has become of a file that begins with a headline.
func counterexampleContent(name string) content {
	text, err := readLines(name)
	if err != nil {
		return unreadable
	}
	text = bytes.ReplaceAll(text, []byte(oldChecksumLabel), []byte(checksumLabel))
	end := bytes.LastIndex(text, []byte(checksumLabel))
	switch {
	case end < 0:
		return counterexampleWithoutChecksum
	case bytes.Equal(withChecksum(text[:end]), text):
		return counterexample
	}
	return editedCounterexample
}

// checkCounterexampleFile lets a counterexample without a checksum pass, as only the search can tell if it was edited.
func checkCounterexampleFile(name string) error {
	return outputFile("--counterexample", name, counterexample, counterexampleWithoutChecksum).Check()
}

func writeCounterexampleFile(name string, text []byte) error {
	replaceable := []content{counterexample}
	if contentOf(name) == counterexampleWithoutChecksum {
		if old, err := readLines(name); err == nil && bytes.Equal(old, text) {
			replaceable = append(replaceable, counterexampleWithoutChecksum)
		}
	}
	return outputFile("--counterexample", name, replaceable...).WriteBytes(withChecksum(text))
}
