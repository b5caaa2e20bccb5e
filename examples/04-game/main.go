// A game: 100,000 villagers share one Tree. They patrol, gossip by chance, go to bed when that scores more,
// and run to the keep when the alarm rings, which it does every half minute.
//
// Watch how few of them a frame ticks: the others wait, and cost nothing. Open the address to see one villager's mind.
// Save villager.xml while it runs, and only those who are in an edited node are interrupted. Ctrl-C ends it.
//
//	go run ./examples/04-game
package main

import (
	"bytes"
	"flag"
	"log"
	"os"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/monitor"
)

func load(path string) (*bt.Tree, error) { return btxml.Load(path, bt.Action("WalkTo", WalkTo{})) }

func play(path string, villagers int) error {
	known, _ := os.ReadFile(path) // load says what is wrong with it
	tree, err := load(path)
	if err != nil {
		return err
	}
	town, err := NewTown(tree, villagers)
	if err != nil {
		return err
	}
	url, err := monitor.Attach(town.minds[0]).Listen("")
	if err != nil {
		return err
	}
	log.Print("the first villager is at ", url)

	frames := time.Tick(frameTime)
	for second := 1; ; second++ {
		for range time.Second / frameTime {
			<-frames
			report(town.Frame()) // one villager's fault does not stop the rest
		}
		log.Print(town)
		if second%30 == 10 {
			log.Print("alarm!")
			report(town.RingAlarm())
		}
		if text, err := os.ReadFile(path); err == nil && !bytes.Equal(text, known) {
			known = text
			report(edit(town, path))
		}
	}
}

// edit keeps the old tree if the file has a mistake.
func edit(town *Town, path string) error {
	tree, err := load(path)
	if err != nil {
		return err
	}
	counts, err := town.Reload(tree)
	for change, villagers := range counts {
		log.Printf("%s for %d villagers", change, villagers)
	}
	return err
}

func report(err error) {
	if err != nil {
		log.Printf("%.300v", err) // it may have a line for each villager
	}
}

func main() {
	path := flag.String("tree", "examples/04-game/villager.xml", "the villagers' tree")
	villagers := flag.Uint("villagers", 100_000, "how many there are")
	flag.Parse()
	log.SetFlags(0)
	log.Fatal(play(*path, max(1, int(*villagers))))
}
