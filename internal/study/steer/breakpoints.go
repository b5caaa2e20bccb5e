package steer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// When a Breakpoint on a node stops a run.
const (
	Ticked = "ticked"
	Starts = "starts"
	Ends   = "ends"
)

const maxBreakpoints = 200

// A Breakpoint stops a run after a tick in which a node did something, or an expression became true.
type Breakpoint struct {
	ID         int    `json:"id"`
	Node       Place  `json:"node,omitzero"`
	When       string `json:"when,omitempty"`
	Expression string `json:"expression,omitempty"`
	Remark     string `json:"remark,omitempty"` // why it cannot tell whether to stop

	follower *query.Follower
	test     *query.Expression // nil for a node, or if the expression does not suit the tree
	wasTrue  bool
}

// A Hit is one reason to stop.
type Hit struct {
	UID int    `json:"uid"` // 0 for an expression
	Why string `json:"why"`
}

// Breakpoints follows the ticks of a run. Call Begin first.
type Breakpoints struct {
	header record.Header
	places Places
	all    []Breakpoint
	lastID int
}

// Begin starts a run, of the same tree or of a later edition. entries are those that an expression may name.
func (b *Breakpoints) Begin(h record.Header, entries []string) {
	b.header, b.places = h, NewPlaces(h)
	for i := range b.all {
		p := &b.all[i]
		if p.Remark, p.wasTrue = "", false; p.Expression != "" {
			if err := p.compile(h, entries); err != nil {
				p.Remark = err.Error()
			}
		} else if p.Node = b.places.Find(p.Node); p.Node.UID == 0 {
			p.Remark = Lost
		}
	}
}

func (p *Breakpoint) compile(h record.Header, entries []string) error {
	var mistakes source.List
	p.follower = query.Follow(h, entries)
	p.test = p.follower.Compile(query.Text{Code: p.Expression, Role: "a breakpoint"}, &mistakes)
	return mistakes.Err()
}

// OnNode adds a breakpoint on a node.
func (b *Breakpoints) OnNode(uid int, when string) error {
	if when != Ticked && when != Starts && when != Ends {
		return fmt.Errorf("when must be %s, %s or %s", Ticked, Starts, Ends)
	}
	if uid < 1 || uid > len(b.header.Nodes) {
		return fmt.Errorf("the tree has no node %d", uid)
	}
	return b.add(Breakpoint{Node: b.places.Of(uid), When: when})
}

// OnExpression adds a breakpoint on an expression. past are ticks that lead to the run's present state.
func (b *Breakpoints) OnExpression(code string, entries []string, past []record.Tick) error {
	p := Breakpoint{Expression: strings.TrimSpace(code)}
	if p.Expression == "" {
		return errors.New("a breakpoint needs a node, or an expression such as battery < 20")
	}
	if err := p.compile(b.header, entries); err != nil {
		return err
	}
	for _, t := range past {
		p.follower.Step(t, nil)
	}
	return b.add(p)
}

func (b *Breakpoints) add(p Breakpoint) error {
	switch {
	case slices.ContainsFunc(b.all, func(q Breakpoint) bool { return q.Node == p.Node && q.When == p.When && q.Expression == p.Expression }):
	case len(b.all) == maxBreakpoints:
		return fmt.Errorf("there may be %d breakpoints at most", maxBreakpoints)
	default:
		b.lastID++
		p.ID = b.lastID
		b.all = append(b.all, p)
	}
	return nil
}

// Remove drops the breakpoint with an ID, if there is one.
func (b *Breakpoints) Remove(id int) {
	b.all = slices.DeleteFunc(b.all, func(p Breakpoint) bool { return p.ID == id })
}

// List returns a copy of the breakpoints, oldest first.
func (b *Breakpoints) List() []Breakpoint { return slices.Clone(b.all) }

// Step takes the run's next tick, and returns the reasons to stop after it.
func (b *Breakpoints) Step(t record.Tick) (hits []Hit) {
	for i := range b.all {
		p := &b.all[i]
		if why := p.step(t); why != "" {
			hits = append(hits, Hit{p.Node.UID, why})
		}
	}
	return hits
}

func (p *Breakpoint) step(t record.Tick) (why string) {
	if p.test != nil {
		p.follower.Step(t, nil)
		was := p.wasTrue
		is, err := p.test.Eval()
		if p.wasTrue, p.Remark = is, ""; err != nil {
			p.Remark = err.Error()
		}
		if is && !was {
			return p.Expression + " became true"
		}
		return ""
	}
	for _, e := range t.Events {
		if e.UID == p.Node.UID && p.stopsAt(e) {
			return p.Node.Name + " " + deed(e)
		}
	}
	return ""
}

func (p *Breakpoint) stopsAt(e record.Event) bool {
	switch p.When {
	case Starts:
		return e.Kind == record.Start
	case Ends:
		return e.Kind == record.Halt || e.Status.IsFinished()
	}
	return e.Kind != record.Halt
}

func deed(e record.Event) string {
	switch {
	case e.Kind == record.Halt:
		return "was halted"
	case e.Kind == record.Guard:
		return fmt.Sprintf("gave %v by its %s", e.Status, e.Guard)
	case e.Kind == record.Start && e.Status == spec.Running:
		return "started"
	case e.Kind == record.Start:
		return fmt.Sprintf("started, and returned %v", e.Status)
	case e.Status == spec.Running:
		return "was ticked, and is still running"
	}
	return fmt.Sprintf("returned %v", e.Status)
}
