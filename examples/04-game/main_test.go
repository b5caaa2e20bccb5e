package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

const villagers = 1000

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edited loads villager.xml with each old text replaced by the one after it.
func edited(t *testing.T, oldNew ...string) *bt.Tree {
	t.Helper()
	text, err := os.ReadFile("villager.xml")
	must(t, err)
	path := filepath.Join(t.TempDir(), "villager.xml")
	must(t, os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o600))
	tree, err := load(path)
	must(t, err)
	return tree
}

func townAfter(t *testing.T, d time.Duration) *Town {
	t.Helper()
	town, err := NewTown(edited(t), villagers)
	must(t, err)
	pass(t, town, d)
	return town
}

func pass(t *testing.T, town *Town, d time.Duration) (ticksPerFrame int) {
	t.Helper()
	frames, ticks := int(d/frameTime), 0
	for range frames {
		must(t, town.Frame())
		ticks += town.crowd.Stats().Ticked
	}
	return ticks / frames
}

func TestTheyPatrolAndSleepAndFewAreTicked(t *testing.T) {
	town := townAfter(t, 10*time.Second)
	if ticked := pass(t, town, time.Minute); ticked == 0 || ticked > villagers/50 {
		t.Errorf("a frame ticks %d", ticked)
	}
	if atHome, inKeep := town.Census(); atHome < villagers/10 || atHome > villagers*9/10 || inKeep > 0 {
		t.Error(town)
	}
}

func TestThoseInTheEastHideAndComeOutAgain(t *testing.T) {
	town, inEast := townAfter(t, 10*time.Second), 0
	for i := range town.bodies {
		if town.bodies[i].At(town.now).X > 0 {
			inEast++
		}
	}
	must(t, town.RingAlarm())
	pass(t, town, 3*time.Second)
	if _, inKeep := town.Census(); inKeep != inEast || inKeep == 0 {
		t.Errorf("%d heard the alarm, and then %v", inEast, town)
	}
	pass(t, town, 6*time.Second)
	if _, inKeep := town.Census(); inKeep > 0 {
		t.Error(town)
	}
}

func TestAnEditInterruptsOnlyThoseInTheEditedNode(t *testing.T) {
	town := townAfter(t, 10*time.Second)
	asleep, _ := town.Census()
	counts, err := town.Reload(edited(t, `msec="20000"`, `msec="1000"`))
	must(t, err)
	if len(counts) != 2 || counts["sleep was edited and halted"] != asleep || counts["sleep was edited"] != villagers-asleep {
		t.Errorf("%d were asleep, and the edit gave %v", asleep, counts)
	}
	pass(t, town, 2*time.Second)
	if atHome, _ := town.Census(); atHome > asleep/2 {
		t.Errorf("%d were asleep, and after a short night %v", asleep, town)
	}
}

func TestASavedTownGoesOnAsTheOriginalDoes(t *testing.T) {
	town, loaded := townAfter(t, 10*time.Second), townAfter(t, time.Second)
	must(t, town.RingAlarm())
	loaded.now = town.now
	for i, mind := range town.minds {
		data, err := mind.Save()
		must(t, err)
		must(t, loaded.minds[i].Restore(data))
	}
	copy(loaded.bodies, town.bodies) // last, since Restore halts a walk
	pass(t, town, time.Minute)
	pass(t, loaded, time.Minute)
	if !slices.Equal(town.bodies, loaded.bodies) {
		t.Errorf("the original has %v, and the copy %v", town, loaded)
	}
}
