package main

import (
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/growing"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/serve/viewer"
	"github.com/ticktree/ticktree/internal/text/term"
)

// pipeTime is how long a pipe is read before the page is served, so that a mistake in a short one ends the command.
const pipeTime = time.Second

func (f *viewFlags) openRecorded(cmd *cobra.Command, path string) (*viewer.Viewer, error) {
	keepsTicks.Store(true)
	defer keepsTicks.Store(false)
	if hasBagFlags(cmd) || !recording.IsStream(path) {
		return viewWhole(cmd, path)
	}
	o, err := recordingOptions(cmd, path, nav2log.Options{})
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); path == recording.Stdin || err == nil && !info.Mode().IsRegular() {
		return f.viewPipe(cmd, path, o)
	}
	meter := newMeter(cmd)
	o.Meter = meter.watch
	v, status, err := viewer.File(filepath.Base(path), path, o.Run, opener(cmd, path, o))
	if meter.erase(); err == nil {
		printStatus(cmd, path, status)
	}
	return v, err
}

// viewWhole is for a bag or a database.
func viewWhole(cmd *cobra.Command, path string) (*viewer.Viewer, error) {
	stamp := growing.StampOf(path)
	source, done, err := openRecording(cmd, path)
	if err != nil {
		return nil, err
	}
	v, damage := viewer.Recording(filepath.Base(path), source)
	if done(); damage != nil {
		cmd.PrintErrln(term.SafeLines(damage.Error()))
	}
	v.NoticeChange(stamp)
	return v, nil
}

func (f *viewFlags) viewPipe(cmd *cobra.Command, path string, o recording.Options) (*viewer.Viewer, error) {
	in, name := cmd.InOrStdin(), recording.StdinName
	if path != recording.Stdin {
		file, err := os.Open(path) // it is read until the command ends
		if err != nil {
			return nil, err
		}
		in, name = file, path
	}
	v, ended := viewer.Pipe(filepath.Base(name), in, o.Run, opener(cmd, path, o))
	var goesOn <-chan time.Time
	if f.at.IsZero() { // a time is looked for in the whole
		goesOn = time.After(pipeTime)
	}
	select {
	case status := <-ended:
		if !v.HasTree() {
			return nil, status.Problem
		}
		printStatus(cmd, name, status)
	case <-goesOn:
		go func() { printStatus(cmd, name, <-ended) }()
	}
	return v, nil
}

// opener shows progress, and warns of another target, only the first time.
func opener(cmd *cobra.Command, path string, o recording.Options) growing.Opener {
	isFirst := true
	return func(in io.Reader, run int) (record.Source, func(), error) {
		o.From, o.Run = in, run
		r, err := recording.Open(path, o)
		if o.Meter = nil; err != nil {
			return nil, nil, err
		}
		if isFirst {
			noticeTarget(cmd, r)
		}
		isFirst = false
		return r.Source, r.Close, nil
	}
}

func printStatus(cmd *cobra.Command, name string, s growing.Status) {
	for _, note := range s.Notes {
		printNotice(cmd, name, note)
	}
	if len(s.Runs) > 1 && !cmd.Flags().Changed("run") {
		printNotice(cmd, name, record.OtherRuns(s.Run, s.Runs))
	}
	if s.Problem != nil {
		cmd.PrintErrln(term.SafeLines(s.Problem.Error()))
	}
}
