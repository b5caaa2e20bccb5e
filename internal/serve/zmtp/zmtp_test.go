package zmtp

import (
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/internal/serve/zmtp/pipenet"
)

func get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal(a, b Message) bool { return slices.EqualFunc(a, b, bytes.Equal) }

// echo starts a REP socket, and returns the way to connect to it.
func echo(t *testing.T) (dial func() net.Conn) {
	var network pipenet.Network
	server := ServeRep(network.Listen("rep"), func(m Message) Message { return m })
	t.Cleanup(func() { server.Close() })
	return func() net.Conn { return get(network.Dial(t.Context(), "rep")) }
}

func ask(t *testing.T, r *Req, request Message) {
	t.Helper()
	if reply, err := r.Ask(request); err != nil || !equal(reply, request) {
		t.Fatalf("asked %.20q, got %.20q, %v", request, reply, err)
	}
}

func TestFramesOfEverySize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := get(NewReq(echo(t)()))
		for _, size := range []int{0, 1, 255, 256, 70_000, MaxRequest} {
			ask(t, r, Message{bytes.Repeat([]byte("x"), size), nil})
		}
		ask(t, r, make(Message, MaxFrames-1))
	})
}

func altered(data []byte, at int, with string) []byte {
	copy(data[at:], with)
	return data
}

var badPeers = []struct {
	name  string
	sends []byte
	lasts time.Duration
}{
	{"silent", nil, Timeout},
	{"half a greeting", opening(req)[:30], Timeout},
	{"no READY", opening(req)[:greetingSize], Timeout},
	{"HTTP", []byte("GET / HTTP/1.1\r\n\r\n"), 0},
	{"version 2", altered(opening(req), majorAt, "\x01")[:12], 0},
	{"CURVE", altered(opening(req), mechanismAt, "CURVE"), 0},
	{"wrong type", opening(sub), 0},
	{"property past the end", altered(opening(req), len(opening(req))-7, "\xff\xff\xff\xff"), 0},
	{"huge READY", append(opening(req)[:greetingSize], "\x06\x00\x00\x00\x00\x00\x10\x00\x00"...), 0},
	{"huge frame", append(opening(req), "\x02\xff\xff\xff\xff\xff\xff\xff\xff"...), 0},
	{"huge message", append(opening(req), encodeMessage(Message{nil, make([]byte, MaxRequest), {1}})...), 0},
	{"too many frames", append(opening(req), encodeMessage(make(Message, MaxFrames+1))...), 0},
	{"unknown flags", append(opening(req), 0x10, 0), 0},
	{"nameless command", append(opening(req), flagCommand, 0), 0},
}

func TestBadPeerIsDroppedAndBlocksNobody(t *testing.T) {
	for _, c := range badPeers {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dial, began := echo(t), time.Now()
				bad := dial()
				go func() { _, _ = bad.Write(c.sends) }()
				ask(t, get(NewReq(dial())), Message{{1}})
				if time.Since(began) != 0 {
					t.Error("a good peer had to wait")
				}
				if got := get(io.ReadAll(bad)); len(got) > len(opening(rep)) || time.Since(began) != c.lasts {
					t.Errorf("it got %q and lasted %v, want %v", got, time.Since(began), c.lasts)
				}
			})
		})
	}
}

func TestPeerThatDoesNotReadIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := get(handshake(echo(t)(), req))
		get(c.Write(encodeMessage(Message{nil, {1}})))
		time.Sleep(Timeout + time.Second)
		if m, err := c.read(); err == nil {
			t.Errorf("the reply %q was still waiting", m)
		}
	})
}

func TestCrowdCannotLockOthersOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := echo(t)
		active := get(NewReq(dial()))
		var idle []*Req
		for range 2 * MaxConnections {
			dial()
			idle = append(idle, get(NewReq(dial())))
			time.Sleep(time.Millisecond)
			ask(t, active, Message{{1}})
		}
		idle = slices.DeleteFunc(idle, func(r *Req) bool { _, err := r.Ask(Message{{1}}); return err != nil })
		if len(idle) == 0 || len(idle) >= MaxConnections {
			t.Errorf("%d idle peers are left", len(idle))
		}
	})
}

func TestPingAndEnvelope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := get(handshake(echo(t)(), role{"DEALER", req.peers, MaxReply}))
		get(c.Write(encodeCommand("PING", []byte("\x00\x10abc"))))
		if _, body, err := readFrame(c.in, 100); string(body) != "\x04PONGabc" {
			t.Errorf("a ping gave %q, %v", body, err)
		}
		routed := Message{[]byte("id"), nil, []byte("body")}
		get(c.Write(append(encodeMessage(Message{[]byte("no envelope")}), encodeMessage(routed)...)))
		if m := get(c.read()); !equal(m, routed) {
			t.Errorf("got %q, want %q", m, routed)
		}
	})
}

func TestReqGivesUpOnABadServer(t *testing.T) {
	for reply, want := range map[string]string{
		"":          "timeout",
		"\x00\x01x": "broke",
		"\x01\x00\x02\x00\x00\x00\x00\x04\x00\x00\x01": "at most",
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			go func() {
				c := get(handshake(far, rep))
				get(c.read())
				_, _ = c.Write([]byte(reply))
			}()
			if _, err := get(NewReq(near)).Ask(Message{{1}}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gave %v, want %q", reply, err, want)
			}
		})
	}
}

func TestPub(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network pipenet.Network
		p := ServePub(network.Listen("pub"))
		defer p.Close()
		dial := func() net.Conn { return get(network.Dial(t.Context(), "pub")) }
		all := get(NewSub(dial()))
		get(NewSub(dial())) // it never reads
		choosy, greedy := get(handshake(dial(), sub)), get(handshake(dial(), sub))
		get(choosy.Write(slices.Concat(encodeMessage(Message{[]byte("\x01a")}), encodeMessage(Message{[]byte("\x01b")}), encodeCommand("CANCEL", []byte("a")))))
		for i := range MaxTopics + 1 {
			get(greedy.Write(encodeCommand("SUBSCRIBE", []byte{byte(i)})))
		}
		if _, err := greedy.read(); err == nil {
			t.Error("too many topics were allowed")
		}
		synctest.Wait()
		began := time.Now()
		for i := range 2 * MaxQueued {
			m := Message{[]byte("a"), {byte(i)}}
			if p.Send(m); !equal(get(all.Receive()), m) {
				t.Fatalf("message %d went astray", i)
			}
		}
		p.Send(Message{[]byte("banana")})
		if m := get(choosy.read()); string(m[0]) != "banana" || time.Since(began) != 0 {
			t.Errorf("got %q after %v", m, time.Since(began))
		}
	})
}

// script is a connection that gives some bytes and takes any.
type script struct {
	net.Conn
	io.Reader
}

func (s script) Read(p []byte) (int, error)     { return s.Reader.Read(p) }
func (script) Write(p []byte) (int, error)      { return len(p), nil }
func (script) Close() error                     { return nil }
func (script) SetReadDeadline(time.Time) error  { return nil }
func (script) SetWriteDeadline(time.Time) error { return nil }

func FuzzPeer(f *testing.F) {
	for _, c := range badPeers {
		f.Add(c.sends[:min(len(c.sends), 200)])
	}
	f.Add(slices.Concat(opening(req), encodeCommand("PING", []byte("\x00\x01x")), encodeCommand("SUBSCRIBE", nil), encodeMessage(Message{nil, make([]byte, 300)})))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 400
		connect := func(data []byte) (*conn, error) {
			return handshake(script{Reader: bytes.NewReader(data)}, role{"REP", rep.peers, limit})
		}
		c, err := connect(data)
		for err == nil {
			var m Message
			if m, err = c.read(); err != nil {
				break
			}
			if len(m) > MaxFrames || len(bytes.Join(m, nil)) > limit {
				t.Fatalf("%q is past a cap", m)
			}
			if again := get(get(connect(append(opening(req), encodeMessage(m)...))).read()); !equal(again, m) {
				t.Fatalf("%q came back as %q", m, again)
			}
		}
	})
}
