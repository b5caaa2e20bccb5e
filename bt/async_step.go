package bt

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// A step is one start of an Async node. This file names steps, and carries them through a saved instance.

// StepID names this start of an [Async] node, and no other start of any node anywhere. A start that is taken up again,
// in a durable run or after [Instance.Restore], has the same StepID. Give it to a service as the key by which that
// can tell a repeat. It is empty for any other kind of node.
func (c *Context) StepID() string {
	if run := c.asyncRun(); run != nil {
		return run.stepID()
	}
	return ""
}

func (run *asyncRun) stepID() string {
	run.pool.mu.Lock()
	defer run.pool.mu.Unlock()
	if run.id == "" {
		run.id = rand.Text()
	}
	return run.id
}

// saveSteps lists the starts of the RUNNING Async nodes, the oldest first.
func (e *engine) saveSteps() (steps []saved.Step) {
	runs := e.asyncRuns()
	if runs == nil {
		return nil
	}
	for _, node := range slices.Sorted(maps.Keys(runs.resumed)) {
		steps = append(steps, saved.Step{ID: runs.resumed[node].ID, Node: node, Stream: runs.resumed[node].Stream})
	}
	for _, run := range slices.SortedFunc(maps.Values(runs.byNode), func(a, b *asyncRun) int { return cmp.Compare(a.serial, b.serial) }) {
		step := run.recorded
		step.ID, step.Node = run.stepID(), run.reloaded.id
		if run.collected && runs.pool.outside != nil {
			step.Result = resultOf(run.err)
		}
		steps = append(steps, step)
	}
	return steps
}

func resultOf(err error) saved.Result {
	if err != nil {
		return saved.Result{Ending: saved.Failed, Reason: err.Error()}
	}
	return saved.Result{Ending: saved.Succeeded}
}

// loadStep gives a staged engine the step of one of its nodes.
func (e *engine) loadStep(node int32, step saved.Step) error {
	if !e.program.has(node) || !e.program.nodes[node].typ.async || !e.state.isRunning(&e.program.nodes[node]) {
		return saved.ErrDamaged
	}
	runs := e.asyncRuns()
	if runs.resumed == nil {
		runs.resumed = map[int32]saved.Step{}
	}
	runs.resumed[node] = saved.Step{ID: step.ID, Stream: step.Stream}
	return nil
}

// record captures all that another process needs to make the same start.
func (run *asyncRun) record() (err error) {
	n, p := run.node, run.c.program
	run.recorded = saved.Step{
		ID: run.id, Node: n.id, Type: n.typ.ID, Attrs: p.edition().nodes[n.id].Attrs,
		Now: int64(run.c.clock.now), Stream: run.stream.Load(),
	}
	run.recorded.Inputs, err = run.encodePorts(func(port portCopy) bool { return port.v.Kind() != value.Unset })
	return err
}

func (run *asyncRun) encodePorts(wanted func(portCopy) bool) (records []saved.Entry, err error) {
	for i, port := range run.ports {
		if !wanted(port) {
			continue
		}
		var entry value.Entry
		entry.Set(port.v)
		record, err := saved.EncodeEntry(&entry, run.c.program.portTypes)
		if record.Key = run.node.ports[i].name; err != nil {
			info := run.c.program.info(run.node.id)
			return nil, fmt.Errorf("%s: cannot store port %q of %s: %w", info.Source(), record.Key, info.Path(), err)
		}
		records = append(records, record)
	}
	return records, nil
}

func (run *asyncRun) decodePorts(records []saved.Entry, use func(*binding, value.Value)) error {
	for _, record := range records {
		var entry value.Entry
		err := record.Decode(&entry, run.c.program.portTypes)
		at := slices.IndexFunc(run.node.ports, func(b *binding) bool { return b.name == record.Key && b.slot != nil })
		if at < 0 {
			err = errors.New("the node no longer has it")
		}
		if err != nil {
			return fmt.Errorf("port %q of %s: %w", record.Key, run.c.Path(), err)
		}
		use(run.node.ports[at], entry.Value())
	}
	return nil
}

// runFor is the opposite of record.
func (p *asyncPool) runFor(e *engine, n *node, step saved.Step) (*asyncRun, error) {
	run := p.newRun(e, n, time.Duration(step.Now))
	run.id, run.recorded = step.ID, step
	run.stream.Store(step.Stream)
	return run, run.decodePorts(step.Inputs, func(b *binding, v value.Value) { run.ports[b.ordinal].v = v })
}
