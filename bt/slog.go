package bt

import (
	"context"
	"log/slog"
)

// LogTo returns an observer, for [Instance.Observe], that writes events to a logger: faults as errors,
// overruns and failures with a reason as warnings, a node's start of a long run, its end and its halt as
// information, and the ticks in between, instant results and guards as debug messages.
func LogTo(logger *slog.Logger) func(Event) {
	return func(e Event) {
		level := logLevel(e)
		if e.Kind == EventTickBegin || !logger.Enabled(context.Background(), level) {
			return
		}
		attrs := []slog.Attr{slog.Duration("now", e.Now)}
		add := func(present bool, attr slog.Attr) {
			if present {
				attrs = append(attrs, attr)
			}
		}
		add(e.Node.UID() != 0, slog.String("node", e.Node.Path()))
		add(e.Status != Idle, slog.String("status", e.Status.String()))
		add(e.Guard != "", slog.String("guard", e.Guard))
		add(e.Took != 0, slog.Duration("took", e.Took))
		add(e.Err != nil, slog.Any("error", e.Err))
		logger.LogAttrs(context.Background(), level, e.Kind.String(), attrs...)
	}
}

func logLevel(e Event) slog.Level {
	switch {
	case e.Kind == EventFault:
		return slog.LevelError
	case e.Err != nil && e.Kind != EventTickEnd:
		return slog.LevelWarn
	case e.Kind == EventHalt, e.Kind == EventReplace,
		e.Kind == EventStart && e.Status == Running, e.Kind == EventRunning && e.Status != Running:
		return slog.LevelInfo
	}
	return slog.LevelDebug
}
