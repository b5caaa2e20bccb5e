// Package temporalbt runs trees on Temporal, so that a run outlives any one process or machine.
//
// The tree is the workflow, and each start of a [bt.Async] node is an activity. A step whose result the tree has acted
// on never runs again. A step that was cut off runs again with the same inputs and the same [bt.Context.StepID].
// The manual's page is docs/tasks/temporal.md.
package temporalbt

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

// Runs are the runs of one tree. Goroutines may share it.
type Runs struct {
	client    client.Client
	name      string
	tree      *bt.Tree
	portTypes map[string]*value.Type
	settings
}

type settings struct {
	instance         func(run string) *bt.Instance
	start            client.StartWorkflowOptions
	period           time.Duration
	heartbeatTimeout time.Duration
	historyEvents    int // at which a run would like to continue as new
}

// An Option sets up [New].
type Option struct{ apply func(*settings) }

// WithInstance says how a worker makes an instance of the tree, such as one with an agent or an observer.
// It calls f whenever it takes up a run, and for each step, on any goroutine.
func WithInstance(f func(run string) *bt.Instance) Option {
	return Option{func(s *settings) { s.instance = f }}
}

// WithPeriod says how often a run is ticked while an Action of the program's is RUNNING, and how often a step
// passes its outputs on before it has returned. Without it, that is every second.
func WithPeriod(d time.Duration) Option { return Option{func(s *settings) { s.period = d }} }

// WithHeartbeatTimeout says for how long a step's worker may be silent before the step is given to another.
// Without it, that is 10 seconds.
func WithHeartbeatTimeout(d time.Duration) Option {
	return Option{func(s *settings) { s.heartbeatTimeout = d }}
}

// WithStartOptions gives Temporal's own options for new runs, such as another task queue.
// The ID, and the policies for an ID that is taken, are not used.
func WithStartOptions(options client.StartWorkflowOptions) Option {
	return Option{func(s *settings) { s.start = options }}
}

// New names the runs of a tree. The name is their workflow type and their task queue, and a run's workflow ID is "name/run".
// It does not call the server. The client may be nil if only [Runs.Register] is needed.
func New(c client.Client, name string, tree *bt.Tree, options ...Option) (*Runs, error) {
	r := &Runs{client: c, name: name, tree: tree, settings: settings{period: time.Second, heartbeatTimeout: 10 * time.Second, historyEvents: 2000}}
	for _, option := range options {
		if option.apply != nil {
			option.apply(&r.settings)
		}
	}
	r.start.TaskQueue = cmp.Or(r.start.TaskQueue, name)
	switch {
	case name == "" || strings.Contains(name, "/"):
		return nil, fmt.Errorf("temporalbt: the name %q must not be empty or have a slash", name)
	case tree == nil:
		return nil, errors.New("temporalbt: New needs a compiled Tree")
	case r.period < time.Millisecond:
		return nil, fmt.Errorf("temporalbt: the period is %v, and must be a millisecond or more", r.period)
	case r.heartbeatTimeout < time.Second:
		return nil, fmt.Errorf("temporalbt: the heartbeat timeout is %v, and must be a second or more", r.heartbeatTimeout)
	}
	r.portTypes = steps.New(tree.New(), steps.Options{}).Host().PortTypes()
	return r, nil
}

// NewWorker returns a worker for these runs, which you then start. A step learns of a halt at its next heartbeat,
// so unless the options say otherwise, heartbeats are sent at least every second.
func (r *Runs) NewWorker(options worker.Options) worker.Worker {
	options.MaxHeartbeatThrottleInterval = cmp.Or(options.MaxHeartbeatThrottleInterval, min(time.Second, r.heartbeatTimeout/4))
	w := worker.New(r.client, r.start.TaskQueue, options)
	if r.registerSteps(w); !options.DisableWorkflowWorker {
		r.registerWorkflow(w)
	}
	return w
}

// Register adds the workflow and its activities to a worker of your own, or the workflow to a [worker.WorkflowReplayer].
func (r *Runs) Register(registry worker.WorkflowRegistry) {
	r.registerWorkflow(registry)
	if activities, takesThem := registry.(worker.ActivityRegistry); takesThem {
		r.registerSteps(activities)
	}
}

func (r *Runs) registerWorkflow(registry worker.WorkflowRegistry) {
	registry.RegisterWorkflowWithOptions(r.execute, workflow.RegisterOptions{Name: r.name})
}

func (r *Runs) registerSteps(activities worker.ActivityRegistry) {
	registered := map[string]bool{}
	for _, n := range inside.Outline(r.tree).Nodes {
		if t := n.Impl; inside.Traits(t).Async && !registered[t.ID] {
			registered[t.ID] = true
			activities.RegisterActivityWithOptions(r.work, activity.RegisterOptions{Name: r.activityType(t.ID)})
		}
	}
}

func (r *Runs) activityType(nodeType string) string { return r.name + "/" + nodeType }

func (r *Runs) workflowID(run string) string { return r.name + "/" + run }

func (r *Runs) newInstance(workflowID string) (*bt.Instance, error) {
	if r.instance == nil {
		return r.tree.New(), nil
	}
	in := r.instance(strings.TrimPrefix(workflowID, r.workflowID("")))
	if in == nil || in.Tree() != r.tree {
		return nil, errors.New("the function of WithInstance must return a new instance of the tree that New was given")
	}
	return in, nil
}
