// A game: 100,000 villagers share one Tree, and each has an Instance of its own.
//
// WithAgent tells the nodes whose body they move, TickAt runs them on game time, and a Key writes an
// entry on every frame without a look-up. nodes.go has a control node of our own.
// Watch the last two lines: a game that is saved and loaded goes on exactly as the original does.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/ticktree/ticktree/bt"
)

const (
	villagers = 100_000
	frameTime = 100 * time.Millisecond

	home, forest, field = 0, 4, -3
)

func newTree() *bt.Tree {
	walkTo := bt.Action("WalkTo", WalkTo{})
	work := func(place int, takes time.Duration) bt.Node {
		return bt.Sequence(walkTo.With("x", place), bt.Sleep(takes), bt.InstantFunc("Gather", func(c *bt.Context) bt.Status {
			c.Agent().(*Body).Goods++
			return bt.Success
		}))
	}
	return bt.MustCompile(bt.ReactiveFallback(
		bt.Sequence(bt.ScriptCondition("wolves"), walkTo.With("x", home)),
		bt.Control("TakeTurns", TakeTurns{}).Children(work(forest, 500*time.Millisecond), work(field, 200*time.Millisecond)),
	))
}

// Body is the game's own part of a villager.
type Body struct{ X, Goods int }

type Game struct {
	frame  int
	bodies []Body
	minds  []*bt.Instance
	wolves bt.Key[bool]
}

func NewGame(tree *bt.Tree) (*Game, error) {
	wolves, err := bt.NewKey[bool](tree, "wolves")
	if err != nil {
		return nil, err
	}
	g := &Game{bodies: make([]Body, villagers), minds: make([]*bt.Instance, villagers), wolves: wolves}
	for i := range g.minds {
		g.bodies[i].X = i%11 - 5
		g.minds[i] = tree.New(bt.WithAgent(&g.bodies[i]))
	}
	return g, nil
}

// Play advances the game. For half a second, wolves frighten every third villager.
func (g *Game) Play(frames int) error {
	for range frames {
		g.frame++
		for i, mind := range g.minds {
			g.wolves.Set(mind, i%3 == 0 && g.frame >= 10 && g.frame < 15)
			if _, err := mind.TickAt(time.Duration(g.frame) * frameTime); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *Game) String() string {
	goods, inForest := 0, 0
	for _, body := range g.bodies {
		if goods += body.Goods; body.X == forest {
			inForest++
		}
	}
	return fmt.Sprintf("%v: %d goods, %d in the forest", time.Duration(g.frame)*frameTime, goods, inForest)
}

// A SavedGame is plain data, ready for any encoder. Agents are the game's to save.
type SavedGame struct {
	Frame  int
	Bodies []Body
	Minds  [villagers][]byte
}

func (g *Game) Save() (_ *SavedGame, err error) {
	saved := &SavedGame{Frame: g.frame, Bodies: append([]Body(nil), g.bodies...)}
	for i, mind := range g.minds {
		if saved.Minds[i], err = mind.Save(); err != nil {
			return nil, err
		}
	}
	return saved, nil
}

func (g *Game) Load(saved *SavedGame) error {
	g.frame = saved.Frame
	copy(g.bodies, saved.Bodies)
	for i, mind := range g.minds {
		if err := mind.Restore(saved.Minds[i]); err != nil {
			return err
		}
	}
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	tree := newTree()
	game, err := NewGame(tree)
	check(err)
	check(game.Play(12))
	saved, err := game.Save()
	check(err)
	fmt.Println("saved at", game)
	check(game.Play(13))
	fmt.Println("original", game)

	loaded, err := NewGame(tree)
	check(err)
	check(loaded.Load(saved))
	check(loaded.Play(13))
	fmt.Println("loaded  ", loaded)
}
