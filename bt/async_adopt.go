package bt

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/saved"
)

// Adopt is [hook.Stepper.Adopt].
func (s *stepper) Adopt(data []byte) error {
	step, err := saved.DecodeStep(data)
	if err != nil {
		return err
	}
	e, p := &s.in.engine, s.pool
	run := s.loaded[step.ID]
	if run != nil {
		s.withdraw(run)
	} else { // a state does not list the steps that were halted
		n, err := e.nodeFor(step)
		if err != nil {
			return err
		}
		run = p.newRun(e, n, 0)
		run.id, run.halted, run.cancel = step.ID, true, func(error) {}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if run.halted {
		p.countIn(run)
		p.stopping = append(p.stopping, run)
	}
	p.hold(run, true)
	s.out[step.ID] = run
	return nil
}

// nodeFor finds the node of a step that may have begun under another edition of the tree.
func (e *engine) nodeFor(step saved.Step) (*node, error) {
	fits := func(n node) bool {
		return n.typ.async && n.typ.ID == step.Type && e.program.edition().nodes[n.id].Attrs == step.Attrs
	}
	nodes := e.program.nodes
	if e.program.has(step.Node) && fits(nodes[step.Node]) {
		return &nodes[step.Node], nil
	}
	if at := slices.IndexFunc(nodes, fits); at >= 0 {
		return &nodes[at], nil
	}
	return nil, fmt.Errorf("the tree has no Async node of the type %s with the ports that the step began with", step.Type)
}
