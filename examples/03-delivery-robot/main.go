// A delivery robot: a tree from XML drives hardware whose calls block.
//
// An Async node makes the blocking call, a sensor goroutine writes to the inbox, and Run does the ticking.
// Watch the battery run low: the drive to the charger waits until the halted one has braked.
// Save delivery.xml while it runs and the robot takes up the new tree. Press Ctrl-C and it stops before it exits.
//
//	go run ./examples/03-delivery-robot examples/03-delivery-robot/delivery.xml
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
)

type DriveTo struct {
	Goal bt.In[int]  `port:"goal" doc:"metres from the charger"`
	Left bt.Out[int] `port:"left" doc:"metres to go"`
	base *Base
}

// Run has a goroutine of its own. A halt cancels ctx.
func (d *DriveTo) Run(ctx context.Context, c *bt.Context) error {
	return d.base.Drive(ctx, d.Goal.Get(c), func(left int) { d.Left.Set(c, left) })
}

type Say struct {
	Text bt.In[string] `port:"text"`
	log  *log.Logger
}

func (s *Say) Do(c *bt.Context) bt.Status {
	s.log.Printf("%q", s.Text.Get(c))
	return bt.Success
}

func deliver(ctx context.Context, path string, out *log.Logger) error {
	base := &Base{log: out, charge: 30}
	types := []bt.Node{bt.Async("DriveTo", DriveTo{base: base}), bt.Instant("Say", Say{log: out})}
	tree, err := btxml.Load(path, types...)
	if err != nil {
		return err
	}
	robot := tree.New()
	robot.Set("battery", base.charge)

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	background.Go(func() {
		for ctx.Err() == nil {
			robot.Inbox().Set("battery", base.Battery())
		}
	})
	background.Go(func() {
		onChange(ctx, path, func() { reload(robot.Inbox(), path, types, out) })
	})

	status, err := robot.Run(ctx, 100*time.Millisecond)
	if errors.Is(err, context.Canceled) {
		left, _ := robot.Get("left")
		status, err = bt.Failure, fmt.Errorf("interrupted with %v m to go: %w", left, err)
	}

	// Run has halted the tree, but the wheels may still be turning.
	patience, giveUp := context.WithTimeout(context.Background(), 5*time.Second)
	defer giveUp()
	err = errors.Join(err, robot.Wait(patience))
	out.Print(status)
	return err
}

// reload compiles on the caller's goroutine, so no tick waits for it and a broken file stops nothing.
func reload(inbox *bt.Inbox, path string, types []bt.Node, out *log.Logger) {
	tree, err := btxml.Load(path, types...)
	if err != nil {
		out.Print("keeping the old tree: ", err)
		return
	}
	inbox.Do(func(robot *bt.Instance) {
		out.Print("new tree")
		changes, err := robot.Reload(tree)
		for _, change := range changes {
			out.Print(change)
		}
		if err != nil {
			out.Print(err)
		}
	})
}

func onChange(ctx context.Context, path string, changed func()) {
	known, _ := os.ReadFile(path)
	for ctx.Err() == nil {
		time.Sleep(230 * time.Millisecond)
		// An editor may remove the file for a moment while it saves.
		if text, err := os.ReadFile(path); err == nil && !bytes.Equal(text, known) {
			known = text
			changed()
		}
	}
}

func main() {
	out := log.New(os.Stdout, "", log.Ltime)
	if len(os.Args) != 2 {
		out.Fatal("give the path of delivery.xml")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := deliver(ctx, os.Args[1], out)
	stop()
	if err != nil {
		out.Fatal(err)
	}
}
