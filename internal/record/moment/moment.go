// Package moment reads the ticks and times that users type, and finds them in a recording.
package moment

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Moment is a tick or a time as it was typed. Which tick it means depends on the recording. The zero Moment is none.
type Moment struct {
	text  string
	kind  kind
	tick  int
	since time.Duration
	clock time.Time
	zoned bool // otherwise clock is read in the recording's zone
}

type kind int

const (
	none kind = iota
	tickNumber
	sinceStart
	dateAndTime
	timeOfDay
)

// Tick returns the Moment of a tick's number.
func Tick(number int) Moment {
	return Moment{text: "tick " + strconv.Itoa(number), kind: tickNumber, tick: number}
}

// Forms lists what Parse takes, for a message.
const Forms = "a tick's number, 90s from the start, 14:03:22.5, 2026-01-31 14:03:22, 2026-01-31T14:03:22+01:00, or seconds since 1970"

var (
	tickForm  = regexp.MustCompile(`^\d{1,9}$`)
	epochForm = regexp.MustCompile(`^(\d{10}|\d{9}\b)(?:\.(\d{1,9}))?$`) // from 1973, where nine digits need a point
)

// Parse reads any of the Forms.
func Parse(text string) (Moment, error) {
	m := Moment{text: strings.TrimSpace(text)}
	if tickForm.MatchString(m.text) {
		if number, _ := strconv.Atoi(m.text); number > 0 {
			return Tick(number), nil
		}
		return Moment{}, errors.New("ticks are counted from 1; the start is 0s")
	}
	if parts := epochForm.FindStringSubmatch(m.text); parts != nil { // a float64 would round the nanoseconds
		seconds, _ := strconv.ParseInt(parts[1], 10, 64)
		nanoseconds, _ := strconv.ParseInt((parts[2] + "000000000")[:9], 10, 64)
		m.kind, m.clock, m.zoned = dateAndTime, time.Unix(seconds, nanoseconds), true
		return m, nil
	}
	if since, err := time.ParseDuration(m.text); err == nil && since >= 0 {
		m.kind, m.since = sinceStart, since
		return m, nil
	}
	for date, kind := range map[string]kind{"": timeOfDay, "2006-01-02 ": dateAndTime, "2006-01-02T": dateAndTime} {
		for _, clock := range []string{"15:04:05", "15:04"} {
			for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
				if t, err := time.Parse(date+clock+zone, strings.ToUpper(m.text)); err == nil {
					m.kind, m.clock, m.zoned = kind, t, zone != ""
					return m, nil
				}
			}
		}
	}
	return Moment{}, fmt.Errorf("%q is no tick or time; give %s", text, Forms)
}

// IsZero reports whether m is none.
func (m Moment) IsZero() bool { return m.kind == none }

func (m Moment) String() string { return m.text }

// Show spells a time with its date and its zone, in a form that Parse takes.
func Show(t time.Time) string { return t.Format("2006-01-02 15:04:05.000 -07:00") }

// ShowClock spells a time for beside one that Show has spelled.
func ShowClock(t time.Time) string { return t.Format("15:04:05.000") }

// ShowRange spells the time from first to last.
func ShowRange(first, last time.Time) string {
	if first.Equal(last) {
		return Show(first)
	}
	return Show(first) + " to " + Show(last)
}
