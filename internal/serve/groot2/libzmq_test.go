package groot2

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// python prepares a script that uses the real ZeroMQ library.
func python(t *testing.T, args ...string) *exec.Cmd {
	const debians = "/usr/bin/python3"
	if err := exec.Command(debians, "-c", "import zmq, msgpack").Run(); err != nil {
		const message = "this test needs Debian's python3-zmq and python3-msgpack: "
		if os.Getenv("TICKTREE_TEST_ALL") != "" {
			t.Fatal(message, err)
		}
		t.Skip(message, err)
	}
	cmd := exec.CommandContext(t.Context(), debians, args...)
	cmd.Stderr = t.Output()
	return cmd
}

func TestLibzmqAsClient(t *testing.T) {
	in := patrol()
	tap, p := live.Attach(in, nil), get(Publish(":0", true))
	defer tap.Close()
	defer p.Close()
	p.Serve(tap)
	a := get(parseAddress(p.Addr()))
	cmd := python(t, "testdata/client.py", strconv.Itoa(a.port))
	defer get(net.Dial("tcp", a.requests())).Close() // silent peers, there first
	defer get(net.Dial("tcp", a.notifications())).Close()
	ended := make(chan bt.Status, 1)
	go func() {
		s, _ := in.Run(t.Context(), 10*time.Millisecond)
		ended <- s
	}()
	must(t, cmd.Run())
	expect(t, "the run", <-ended, bt.Failure)
}

func TestLibzmqAsPublisher(t *testing.T) {
	cmd := python(t, "testdata/publisher.py")
	out := bufio.NewScanner(get(cmd.StdoutPipe()))
	must(t, cmd.Start())
	out.Scan()
	updates := make(chan live.Update, 100)
	c := Connect(out.Text(), Version{4, 10}, spec.NoTarget, func(u live.Update) { updates <- u })
	defer c.Close()
	deadline := time.After(time.Minute)
	next := func() (u live.Update) {
		select {
		case u = <-updates:
		case <-deadline:
			t.Fatal(c.Connected())
		}
		return u
	}
	expect(t, "tree", next().Header.Nodes[1].Name, "Zürich")
	tick := next().Tick
	expect(t, "tick", fmt.Sprint(describe(*tick), tick.Set), "#1 2R 1Rmap[@outer:7 pose:map[__type:Pose x:1.5] scan:[1 2]]")
	must(t, c.SetHook(live.Hook{UID: 2, Break: true, Enabled: true}))
	for c.Resume(spec.Success) != nil { // until the notification has come
		select {
		case <-time.After(pollEvery):
		case <-deadline:
			t.Fatal("the breakpoint was not reached")
		}
	}
	expect(t, "resumed", describe(*next().Tick), "#2 2S 1S")
	c.Close()
	must(t, cmd.Wait())
}
