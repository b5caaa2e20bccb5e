package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/text/term"
)

// mostAnswered is how many matching nodes get an answer each. More are listed.
const mostAnswered = 8

func whyCommand() *cobra.Command {
	var tick int
	var at moment.Moment
	var ticks moment.Range
	cmd := &cobra.Command{
		Use:   "why TRACE NODE",
		Short: "Say why a node was ticked, not ticked, halted or failed",
		Long: `Say why a node did what it did: the ancestor that decided, the rule that it applied,
and the sibling or guard behind it, followed down to the leaf that is the cause.

` + traceHelp + `

NODE is a path, a name, a type or a UID. Without --tick or --at, like answers are
grouped over the whole run, or between --from and --to.

` + timeHelp,
		Example: `  bt why run.jsonl Flee --tick 2
  bt why run.jsonl Flee --at 14:03:22.5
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
			case tick > 0 && !at.IsZero():
				return usageError(cmd, errors.New("give --tick or --at, not both"))
			case (tick > 0 || !at.IsZero()) && ticks != moment.Range{}:
				return usageError(cmd, errors.New("--from and --to are for a range of ticks, and --tick and --at for one"))
			case tick > 0:
				at = moment.Tick(tick)
			}
			trace, done, err := openRecording(cmd, args[0])
			if err != nil {
				return err
			}
			answers, err := askWhy(trace, args[1], at, ticks)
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
	momentFlag(cmd, &at, "at", "explain the last tick at or before `TIME`")
	rangeFlags(cmd, &ticks)
	recordingFlags(cmd)
	return cmd
}

// askWhy answers for each node that key matches, about one tick or, if that is zero, a range.
func askWhy(trace record.Source, key string, at moment.Moment, ticks moment.Range) ([]string, error) {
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
	if at.IsZero() {
		return whyOverRange(trace, uids, ticks)
	}
	return whyAt(trace, uids, at)
}

var errNothingToExplain = errors.New("the trace has no ticks")

// whyAt also tells of a halt that follows the last tick.
func whyAt(trace record.Source, uids []int, at moment.Moment) (answers []string, err error) {
	x, isEmpty := why.New(trace.Header()), true
	next, err := at.ReadTo(trace, func(t record.Tick) {
		x.Add(t)
		isEmpty = false
	})
	if err != nil {
		return nil, err
	} else if isEmpty {
		return nil, errNothingToExplain
	}
	for _, uid := range uids {
		answers = append(answers, x.Explain(uid).Text)
	}
	if next.IsLastHalt() && next.Lost == 0 {
		x.Add(next)
		for i, uid := range uids {
			if x.HasEvent(uid) {
				answers[i] += "\n" + x.Explain(uid).Text
			}
		}
	}
	return answers, nil
}

func whyOverRange(trace record.Source, uids []int, ticks moment.Range) (answers []string, err error) {
	x, isEmpty := why.New(trace.Header()), true
	var summaries []*why.Summary
	for _, uid := range uids {
		summaries = append(summaries, x.Summarize(uid))
	}
	err = ticks.Read(trace, func(t record.Tick, side moment.Side) {
		if x.Add(t); side != moment.Inside {
			return
		}
		isEmpty = false
		for _, s := range summaries {
			s.Note()
		}
	})
	if err == nil && isEmpty {
		err = errNothingToExplain
	}
	for _, s := range summaries {
		answers = append(answers, s.Text())
	}
	return answers, err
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
