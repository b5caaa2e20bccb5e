package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

const frameTime = time.Second / 30

var keep = Place{0, 0}

// A Town has one Tree, and an Instance and a Body for each villager.
type Town struct {
	crowd  *crowd.Crowd
	minds  []*bt.Instance
	bodies []Body
	now    time.Duration
}

func NewTown(tree *bt.Tree, villagers int) (*Town, error) {
	t := &Town{crowd: crowd.New(), bodies: make([]Body, villagers)}
	random := rand.New(rand.NewPCG(1, 2))
	somewhere := func() Place { return Place{random.Float64()*10 - 5, random.Float64()*10 - 5} }
	for i := range t.bodies {
		t.bodies[i] = Body{To: somewhere()}
		mind := tree.New(bt.WithAgent(&t.bodies[i]), bt.WithSeed(uint64(i)))
		mind.Set("home", t.bodies[i].To)
		mind.Set("route", []Place{somewhere(), somewhere(), somewhere()})
		mind.Set("fatigue", random.IntN(5))
		if err := t.crowd.Add(mind); err != nil {
			return nil, err
		}
		t.minds = append(t.minds, mind)
	}
	return t, nil
}

// Frame ticks the villagers that have something new to do, on all cores.
func (t *Town) Frame() error {
	t.now += frameTime
	return t.crowd.TickAt(t.now)
}

// RingAlarm calls those in the east to the keep. An event wakes its villager.
func (t *Town) RingAlarm() (err error) {
	for i, mind := range t.minds {
		if t.bodies[i].At(t.now).X > 0 {
			err = errors.Join(err, mind.Send("alarm", keep))
		}
	}
	return err
}

// Reload gives everybody an edited tree. It counts the villagers by what the edit did to them.
func (t *Town) Reload(tree *bt.Tree) (map[string]int, error) {
	counts := map[string]int{}
	for _, mind := range t.minds {
		changes, err := mind.Reload(tree)
		if err != nil {
			return counts, err
		}
		for _, change := range changes {
			counts[change.String()]++
		}
	}
	return counts, nil
}

func (t *Town) Census() (atHome, inKeep int) {
	for i, mind := range t.minds {
		switch home, _ := mind.Get("home"); t.bodies[i].At(t.now) {
		case home:
			atHome++
		case keep:
			inKeep++
		}
	}
	return atHome, inKeep
}

func (t *Town) String() string {
	atHome, inKeep := t.Census()
	return fmt.Sprintf("%4.0fs: %6d at home, %6d in the keep, %6d in the streets; the last frame ticked %d",
		t.now.Seconds(), atHome, inKeep, len(t.minds)-atHome-inKeep, t.crowd.Stats().Ticked)
}
