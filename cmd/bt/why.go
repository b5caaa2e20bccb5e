package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/text/term"
)

// mostAnswered is how many matching nodes get an answer each. More are listed.
const mostAnswered = 8

func whyCommand() *cobra.Command {
	var tick int
	cmd := &cobra.Command{
		Use:   "why TRACE NODE",
		Short: "Say why a node was ticked, not ticked, halted or failed",
		Long: `Say why a node did what it did: the ancestor that decided, the rule that it applied,
and the sibling or guard behind it, followed down to the leaf that is the cause.

` + traceHelp + `

NODE is a path, a name, a type or a UID. Without --tick, like answers are grouped
over the whole run.`,
		Example: `  bt why run.jsonl Flee --tick 2
  bt why run.jsonl Flee
  bt run patrol.xml --format json | bt why - Dock`,
		ValidArgsFunction: completeTrace,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 3:
				return usageError(cmd, errors.New("name a trace and one node; a tick goes after --tick, and a name with spaces in quotes"))
			case len(args) != 2:
				return usageError(cmd, errors.New("name a trace and a node"))
			case cmd.Flags().Changed("tick") && tick < 1:
				return usageError(cmd, errors.New("--tick must be 1 or more"))
			}
			trace, done, err := openRecording(cmd, args[0])
			if err != nil {
				return err
			}
			answers, err := askWhy(trace, args[1], tick)
			done()
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), wrapAnswer(strings.Join(answers, "\n\n"), cmd.OutOrStdout()))
			return err
		},
	}
	numberFlag(cmd, &tick, "tick", 0, "explain tick `N` alone")
	completeNothing(cmd, "tick")
	recordingFlags(cmd)
	return cmd
}

// askWhy answers for each node that key matches, about one tick or, if that is 0, all.
func askWhy(trace record.Source, key string, tick int) ([]string, error) {
	h := trace.Header()
	uids, err := why.Find(h, key)
	if err != nil {
		return nil, err
	}
	if len(uids) > mostAnswered {
		var list strings.Builder
		for _, uid := range uids {
			fmt.Fprintf(&list, "\n  %4d  %s", uid, term.Safe(h.Nodes[uid-1].Path.String()))
		}
		return nil, fmt.Errorf("%q matches %d nodes; give the UID or path of one:%s", key, len(uids), &list)
	}
	if tick == 0 {
		return whyOverRun(trace, uids)
	}
	return whyAtTick(trace, uids, tick)
}

var errNothingToExplain = errors.New("the trace has no ticks")

func whyAtTick(trace record.Source, uids []int, number int) (answers []string, err error) {
	x := why.New(trace.Header())
	for last := 0; last != number; {
		t, err := trace.Next()
		switch {
		case errors.Is(err, io.EOF) && last == 0:
			return nil, errNothingToExplain
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("there is no tick %d: the trace ends at tick %d", number, last)
		case err != nil:
			return nil, err
		case t.Number > number:
			return nil, fmt.Errorf("tick %d was not recorded: it falls in a gap, and the trace goes on at tick %d", number, t.Number)
		}
		x.Add(t)
		last = t.Number
	}
	for _, uid := range uids {
		answers = append(answers, x.Explain(uid).Text)
	}
	return answers, nil
}

func whyOverRun(trace record.Source, uids []int) (answers []string, err error) {
	x := why.New(trace.Header())
	var summaries []*why.Summary
	for _, uid := range uids {
		summaries = append(summaries, x.Summarize(uid))
	}
	ticks := 0
	err = readAhead(trace, func(t record.Tick) {
		ticks++
		x.Add(t)
		for _, s := range summaries {
			s.Note()
		}
	})
	if err == nil && ticks == 0 {
		err = errNothingToExplain
	}
	for _, s := range summaries {
		answers = append(answers, s.Text())
	}
	return answers, err
}

// readAhead gives use every tick, and decodes the next ones meanwhile, which takes the longer.
func readAhead(trace record.Source, use func(record.Tick)) error {
	const batchEvents = 4096
	batches := make(chan []record.Tick, 1)
	var err error
	go func() {
		defer close(batches)
		for err == nil {
			var batch []record.Tick
			for events := 0; events < batchEvents; {
				var t record.Tick
				if t, err = trace.Next(); err != nil {
					break
				}
				batch, events = append(batch, t), events+1+len(t.Events)
			}
			batches <- batch
		}
	}()
	for batch := range batches {
		for _, t := range batch {
			use(t)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// wrapAnswer breaks long lines for a terminal, and keeps their indentation. Elsewhere they stay whole, for grep.
func wrapAnswer(text string, w io.Writer) string {
	if !term.IsTerminal(w) {
		return text + "\n"
	}
	var out strings.Builder
	columns := term.Columns(w)
	for line := range strings.SplitSeq(text, "\n") {
		if term.Width(line) <= columns {
			out.WriteString(line + "\n")
			continue
		}
		words := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(words)]
		for _, part := range term.Wrap(words, columns-len(indent)) {
			out.WriteString(indent + part + "\n")
		}
	}
	return out.String()
}
