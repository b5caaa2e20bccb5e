package main

import (
	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record/moment"
)

const timeHelp = `TIME is a tick's number, a time from the start such as 90s, or a time by the wall clock:
14:03:22.5, "2026-01-31 14:03:22", RFC 3339, or seconds since 1970 as ROS prints them.`

// momentFlag adds a flag for a tick or a time of a recording.
func momentFlag(cmd *cobra.Command, m *moment.Moment, name, usage string) {
	cmd.Flags().Var(momentValue{m}, name, usage)
	completeNothing(cmd, name)
}

func rangeFlags(cmd *cobra.Command, r *moment.Range) {
	momentFlag(cmd, &r.From, "from", "leave out the ticks before `TIME`")
	momentFlag(cmd, &r.To, "to", "leave out the ticks after `TIME`")
}

type momentValue struct{ *moment.Moment }

func (momentValue) Type() string { return "string" }

func (v momentValue) Set(text string) (err error) {
	*v.Moment, err = moment.Parse(text)
	return err
}
