package main

import (
	"math"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// A Place is in metres from the keep.
type Place struct{ X, Y float64 }

// A Body is the game's own part of a villager. It holds a whole walk, so nothing has to move it on each frame.
type Body struct {
	From, To      Place
	Left, Arrives time.Duration
}

func (b *Body) At(now time.Duration) Place {
	if now >= b.Arrives {
		return b.To
	}
	done := float64(now-b.Left) / float64(b.Arrives-b.Left)
	return Place{b.From.X + done*(b.To.X-b.From.X), b.From.Y + done*(b.To.Y-b.From.Y)}
}

// WalkTo has only ports, so all villagers share one struct. The one that walks is the agent.
type WalkTo struct {
	Place bt.In[Place]   `port:"place"`
	Speed bt.In[float64] `port:"speed" default:"1.5" doc:"in metres a second"`
}

func (w *WalkTo) OnStart(c *bt.Context) bt.Status {
	body := c.Agent().(*Body)
	from, to := body.At(c.Now()), w.Place.Get(c)
	seconds := math.Hypot(to.X-from.X, to.Y-from.Y) / w.Speed.Get(c)
	*body = Body{From: from, To: to, Left: c.Now(), Arrives: c.Now() + time.Duration(seconds*float64(time.Second))}
	return w.OnRunning(c)
}

func (w *WalkTo) OnRunning(c *bt.Context) bt.Status {
	body := c.Agent().(*Body)
	if c.Now() >= body.Arrives {
		return bt.Success
	}
	c.QuietUntil(body.Arrives) // so the crowd leaves this villager alone until then
	return bt.Running
}

func (w *WalkTo) OnHalted(c *bt.Context) {
	body := c.Agent().(*Body)
	*body = Body{To: body.At(c.Now())}
}
