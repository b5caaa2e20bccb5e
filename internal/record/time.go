package record

import (
	"math"
	"time"
)

// Seconds rounds once. Duration.Seconds rounds twice, and would give 1.1400000000000001.
func Seconds(d time.Duration) float64 { return float64(d) / float64(time.Second) }

// Duration converts the seconds of a trace.
func Duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// At returns when a tick was by the wall clock, or the zero time if that is not known.
func (h Header) At(t Tick) time.Time {
	if h.Began.IsZero() {
		return time.Time{}
	}
	return h.Began.Add(Duration(t.Time) + Duration(t.Lag))
}
