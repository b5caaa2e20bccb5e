package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/baseline"
	"github.com/ticktree/ticktree/internal/text/outfile"
)

// content is what an existing file holds, in the words of the refusal to overwrite it.
type content string

const (
	expendable content = "" // nothing, an earlier report, or anything else that is no input of bt's

	unreadable                    content = "cannot be read to see what it holds"
	treeFile                      content = "is a tree file"
	traceFile                     content = "is a trace"
	database                      content = "is an SQLite database, such as a robot's log"
	datedLog                      content = "is a .btlog that may be a robot's own"
	exportedLog                   content = "is a .btlog"
	compressedLog                 content = "is a compressed log"
	baselineFile                  content = "is a baseline"
	scenarioFile                  content = "looks like a scenario"
	counterexample                content = "is a counterexample"
	editedCounterexample          content = "is a counterexample that has been edited"
	counterexampleWithoutChecksum content = "is a counterexample that may have been edited"
)

// outputFile is the file that a flag names. It refuses to replace what could be someone's work, as one slip
// of the shell's completion would, apart from the command's own earlier output.
func outputFile(flag, name string, own ...content) outfile.File {
	return outfile.File{Name: name, Guard: func() error {
		if old := contentOf(name); old != expendable && !slices.Contains(own, old) {
			return fmt.Errorf("%s would overwrite %s, which %s; name another file, or delete this one first", flag, name, old)
		}
		return nil
	}}
}

var (
	exportStart = regexp.MustCompile(`^(microseconds,uid,|\{"displayTimeUnit":)`)
	xmlStart    = regexp.MustCompile(`^<[?!\w]`)
	traceStart  = regexp.MustCompile(`^\s*\{\s*"tick(tree)?"\s*:`) // also of one that is damaged, or too new to read
)

// contentOf goes by what a file holds. Reports are picked out first, since the names of nodes in them can look like anything.
func contentOf(name string) content {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return expendable
	}
	file, err := os.Open(name)
	if err != nil {
		return unreadable
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReader(file)
	head, err := in.Peek(in.Size())
	head = bytes.Clone(head) // isTrace reads on
	switch kind := btlog.KindOf(head); {
	case err != nil && !errors.Is(err, io.EOF):
		return unreadable
	case exportStart.Match(head), errors.Is(err, io.EOF) && len(bytes.TrimSpace(head)) == 0:
		return expendable
	case kind == btlog.Database:
		return database
	case kind == btlog.File:
		return logContent(in)
	case traceStart.Match(head), isTrace(in):
		return traceFile
	case recording.Holds(name):
		return compressedLog
	case baseline.Begins(head):
		return baselineFile
	case headline.Match(head):
		return counterexampleContent(name)
	case project.IsTreeFile(name):
		return treeFile
	case !xmlStart.Match(head) && mayBeScenario(name):
		return scenarioFile
	}
	return expendable
}

// logContent knows a log that was exported from a trace by its lack of a date.
func logContent(in io.Reader) content {
	if log, err := btlog.Read(in, "", stock.Catalog); err == nil && log.Start.UnixMicro() == 0 {
		return exportedLog
	}
	return datedLog
}

func isTrace(in io.Reader) bool {
	_, err := record.NewReader(in, "", stock.Catalog)
	return err == nil
}

// mayBeScenario takes the name into account too, since a scenario that is half written may have no field to know it by.
func mayBeScenario(name string) bool {
	if extension := strings.ToLower(filepath.Ext(name)); extension == ".yaml" || extension == ".yml" || scenario.Resembles(name) {
		return true
	}
	_, err := scenario.Load(name)
	return err == nil
}

// sameFile returns the one of others that is the file at path, or "".
func sameFile(path string, others []string) string {
	target, err := os.Stat(path)
	for _, other := range others {
		if info, otherErr := os.Stat(other); err == nil && otherErr == nil && os.SameFile(target, info) {
			return other
		}
	}
	return ""
}

func isInput(output, trace string) bool {
	in, inErr := os.Stat(trace)
	if trace == "-" {
		in, inErr = os.Stdin.Stat()
	}
	out, outErr := os.Stat(output)
	return inErr == nil && outErr == nil && os.SameFile(in, out)
}
