package bt_test

import (
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestLogToGivesEachEventItsLevel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		locked := bt.InstantFunc("Open", func(c *bt.Context) bt.Status { return c.Fail(errors.New("locked")) })
		slow := slowCondition("Slow", 2*time.Second).With("_onSuccess", "x := unset")
		in := newInstance(t, bt.Fallback(locked, bt.Sequence(bt.Sleep(1500*time.Millisecond), slow)))
		in.Observe(bt.LogTo(slog.New(slog.NewTextHandler(&log, nil))))
		_, err := in.Run(t.Context(), time.Second)
		wantError(t, err, "unset")
		noise := regexp.MustCompile(`time=\S+ level=|error="slog_test.go.*|error="\S*/slog_test.go.*`)
		wantItems(t, strings.Split(strings.TrimSpace(noise.ReplaceAllString(log.String(), "")), "\n"),
			"WARN msg=start now=0s node=Open::2 status=FAILURE error=locked",
			"INFO msg=start now=0s node=Sleep::4 status=RUNNING",
			"INFO msg=start now=0s node=Sequence::3 status=RUNNING",
			"INFO msg=start now=0s node=Fallback::1 status=RUNNING",
			"INFO msg=running now=1.5s node=Sleep::4 status=SUCCESS",
			"ERROR msg=fault now=1.5s node=Slow::5 ",
			"INFO msg=halt now=1.5s node=Sequence::3",
			"INFO msg=halt now=1.5s node=Fallback::1",
			`WARN msg=overrun now=1.5s took=2s error="a tick took 2s, longer than the period of 1s"`,
		)
	})
}
