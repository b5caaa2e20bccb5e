package trace

// An Option sets up a [Recorder] or a [FlightRecorder]. One that does not apply does nothing, as does the zero Option.
type Option struct {
	_     extensible
	apply func(*settings)
}

type settings struct {
	compress     bool
	rotateAt     int64
	files        int
	ticks, bytes int

	faultDir, failureDir string
}

func option(apply func(*settings)) Option { return Option{apply: apply} }

func settingsOf(opts []Option) (s settings) {
	for _, o := range opts {
		if o.apply != nil {
			o.apply(&s)
		}
	}
	return s
}

// Compress writes with gzip. A [Reader] and the bt command read such a trace as they do any other.
func Compress() Option { return option(func(s *settings) { s.compress = true }) }

// Rotate makes [Create] begin its file anew when that has reached a size. The full file is renamed after the time of its
// first tick, so run.jsonl becomes run-20260131T081500.000Z.jsonl. Each file is a whole trace.
func Rotate(bytes int64) Option { return option(func(s *settings) { s.rotateAt = bytes }) }

// KeepFiles removes the oldest of the files that were rotated or saved, when there are more than n.
// It counts and removes only those that this recorder wrote. Without it, all are kept.
func KeepFiles(n int) Option { return option(func(s *settings) { s.files = n }) }

// KeepTicks makes a [FlightRecorder] keep no more than the last n ticks.
func KeepTicks(n int) Option { return option(func(s *settings) { s.ticks = n }) }

// KeepBytes gives a [FlightRecorder] about n bytes, in place of 16 MiB. It keeps the last tick even if that is larger.
func KeepBytes(n int) Option { return option(func(s *settings) { s.bytes = n }) }

// SaveOnFault makes a [FlightRecorder] save what it has to a new file in dir after a [bt.Fault].
func SaveOnFault(dir string) Option { return option(func(s *settings) { s.faultDir = dir }) }

// SaveOnFailure is as [SaveOnFault] for a tick that returns [bt.Failure], as one with a fault does too.
func SaveOnFailure(dir string) Option { return option(func(s *settings) { s.failureDir = dir }) }
