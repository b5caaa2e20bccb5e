package temporalbt

// WithHistoryEvents makes runs continue as new far sooner.
func WithHistoryEvents(n int) Option { return Option{func(s *settings) { s.historyEvents = n }} }
