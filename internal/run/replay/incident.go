package replay

import (
	"bytes"
	"errors"
	"maps"

	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/run/incident"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// RunLog plays a log of BehaviorTree.CPP, which has only changes of status. The project gains its models.
func RunLog(log record.Source, p *project.Project, main string) (Outcome, error) {
	unmodeled := map[string]bool{}
	if file, ok := log.(*btlog.Log); ok {
		for _, n := range log.Header().Nodes {
			unmodeled[n.Type] = n.Custom && p.Catalog.Type(n.Type) == nil
		}
		if addModels(file.XML, p); !file.LacksDefaults {
			maps.DeleteFunc(unmodeled, func(id string, _ bool) bool { return p.Models[id] != nil })
		}
	}
	return runIncident(log, true, unmodeled, p, main)
}

// addModels adds the models that a log has and the project lacks, since the log's nodes have their ports' defaults written out.
func addModels(xml []byte, p *project.Project) {
	doc, err := xmldoc.Read("", bytes.NewReader(xml), int64(len(xml)), &xmldoc.Budget{})
	if err != nil { // an older log's tree is no XML
		return
	}
	described := map[string]*def.Type{}
	for _, model := range models.Read(doc.Root, &source.List{}).Types {
		if model.Category.IsLeaf() && p.Catalog.Type(model.ID) == nil {
			described[model.ID] = model
		}
	}
	maps.Copy(described, p.Models)
	p.Models, p.Catalog = described, p.Catalog.WithModels(described)
}

// runIncident has the recorded tree fill in what a recording lacks, and plays the trace of that run.
func runIncident(ticks record.Source, isLog bool, unmodeled map[string]bool, p *project.Project, main string) (Outcome, error) {
	excerpt, err := incident.Read(ticks, isLog, moment.Range{})
	if err != nil {
		return Outcome{}, err
	}
	in, err := incident.Follow(excerpt, p)
	if err != nil {
		return Outcome{}, err
	}
	o, err := run(in.Trace(), in, unmodeled, p, main)
	if err != nil {
		return o, err
	}
	o.addNotices(in.Notes())
	d := o.Difference
	if o.Ticks = in.Covered(o.Ticks); d == nil {
		o.Departure, o.Stopped = in.Departure, in.Stopped()
		return o, nil
	}
	if in.Departure != "" {
		o.addNotices([]string{in.Departure})
	}
	if d.Tick, d.When = in.Origin(d.Tick); d.When == "" {
		d.When = "a made-up tick of the lead-in, which is to bring the tree into the state in which the recording begins"
	}
	return o, nil
}

// doubtCalls is for a log, which leaves out the flags that share a caller's entries.
func (x *player) doubtCalls() {
	for uid, twin := range x.recorded.twin {
		switch {
		case !x.recorded.isCall(uid):
		case twin == 0:
			x.followsFeeds = false
			x.notef("a log does not say whether %s had _autoremap, and that call is gone, so who feeds each input is not compared", x.recorded.Nodes[uid].Label())
		default:
			x.notef("a log does not say which subtrees had _autoremap, so that is taken to be as it is now")
		}
	}
}

// resumed is a trace whose first tick has been read.
type resumed struct {
	record.Source
	first *record.Tick
}

func (r *resumed) Next() (record.Tick, error) {
	if t := r.first; t != nil {
		r.first = nil
		return *t, nil
	}
	return r.Source.Next()
}

// Reconsider takes up what [RunBag] gave for a bag of one tree, which it reads again. A difference may come of a wrong target,
// and a goal that lacks its start may yet be played after a lead-in.
func Reconsider(o Outcome, failed error, bag record.Source, p *project.Project, main string) (Outcome, error) {
	other, err := runIncident(bag, true, nil, p, main)
	departure, departs := errors.AsType[*incident.DepartureError](err)
	switch {
	case departs && failed != nil:
		return o, departure
	case departs:
		o.addNotices([]string{departure.Error()})
	case err != nil:
	case other.Departure != "" && failed == nil:
		o.addNotices([]string{other.Departure})
	case o.Difference == nil && (other.Difference != nil || other.Ticks > o.Ticks):
		return other, nil
	}
	return o, failed
}
