package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// story delivers from a copy of the tree in simulated time, while meanwhile acts as the user.
func story(t *testing.T, meanwhile func(edit func(from, to string), interrupt func()), want string) {
	t.Helper()
	original, err := os.ReadFile("delivery.xml")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	edit := func(from, to string) {
		if err := os.WriteFile("delivery.xml", []byte(strings.ReplaceAll(string(original), from, to)), 0o600); err != nil {
			t.Error(err)
		}
	}
	edit("", "")
	synctest.Test(t, func(t *testing.T) {
		var printed strings.Builder
		out := log.New(&printed, "", log.Ltime|log.LUTC)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		go meanwhile(edit, interrupt)
		if err := deliver(ctx, "delivery.xml", out); err != nil {
			fmt.Fprintln(&printed, err)
		}
		// A halted drive brakes on a goroutine of its own, so that may come first.
		got := regexp.MustCompile(`(.* braking\n)(.* and halted\n)`).ReplaceAllString(printed.String(), "$2$1")
		if diff := cmp.Diff(want, "\n"+got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestItRechargesOnTheWay(t *testing.T) {
	story(t, func(func(string, string), func()) {}, `
00:00:00 driving to 6 m
00:00:02 braking
00:00:03 standing at 2 m
00:00:03 driving to 0 m
00:00:05 standing at 0 m
00:00:07 driving to 6 m
00:00:13 standing at 6 m
00:00:13 "Your parcel is here."
00:00:13 SUCCESS
`)
}

func TestItStopsBeforeItExits(t *testing.T) {
	story(t, func(_ func(string, string), interrupt func()) {
		time.Sleep(1500 * time.Millisecond)
		interrupt()
	}, `
00:00:00 driving to 6 m
00:00:01 braking
00:00:02 standing at 1 m
00:00:02 FAILURE
interrupted with 5 m to go: context canceled
`)
}

func TestItTakesUpANewTreeButNotABrokenOne(t *testing.T) {
	story(t, func(edit func(string, string), _ func()) {
		time.Sleep(100 * time.Millisecond)
		edit(`goal="6"`, `gaol="1"`)
		time.Sleep(200 * time.Millisecond)
		edit(`goal="6"`, `goal="1"`)
	}, `
00:00:00 driving to 6 m
00:00:00 keeping the old tree: delivery.xml:12:18: DriveTo has no port "gaol"; did you mean "goal"?
00:00:00 new tree
00:00:00 DriveTo::8 was edited and halted
00:00:00 braking
00:00:01 standing at 0 m
00:00:01 driving to 1 m
00:00:02 standing at 1 m
00:00:02 "Your parcel is here."
00:00:02 SUCCESS
`)
}
