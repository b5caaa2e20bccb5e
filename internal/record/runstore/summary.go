package runstore

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The statuses of a run, besides SUCCESS, FAILURE and SKIPPED.
const (
	Running   = "RUNNING"
	Cancelled = "CANCELLED"
	Faulted   = "FAULT"
)

// A Summary says where a run stands.
type Summary struct {
	ID       string    `json:"id"`
	Tree     string    `json:"tree"`
	Status   string    `json:"status"` // RUNNING, or its result
	Reason   string    `json:"reason,omitempty"`
	Began    time.Time `json:"began"`
	Changed  time.Time `json:"changed"`
	Wake     time.Time `json:"wake,omitzero"`
	Ticks    int       `json:"ticks"`
	Waiting  []Place   `json:"waiting,omitempty"`
	Requests int       `json:"requests,omitempty"` // that it has yet to see
	IsDriven bool      `json:"driven"`
	IsDue    bool      `json:"due"` // it has something to do, and no driver
	Problem  string    `json:"problem,omitempty"`
}

// A Place is a node at which a run waits.
type Place struct {
	UID   int               `json:"uid"`
	Path  string            `json:"path"`
	Attrs map[string]string `json:"attrs,omitempty"`
}

// A treeOutline is the little of a trace's header that a Summary needs.
type treeOutline struct {
	Tree  string
	Nodes []struct {
		Place
		Name string
	}
}

// Summaries returns the run that has an ID or, for "", all of them with the oldest first.
func (s *Store) Summaries(id string) (all []Summary, err error) {
	err = s.read(func() (err error) {
		all, err = summaries(s.conn, s.path, id)
		return err
	})
	return all, err
}

func summaries(db querier, path, id string) (all []Summary, err error) {
	where := `WHERE id = ?`
	if id == "" {
		where = `WHERE id != ?`
	}
	type row struct {
		Summary
		began, changed, wake, due, tree int64
		driver, waiting                 string
	}
	var stored []row
	var r row
	rows, err := db.QueryContext(context.Background(), `SELECT id, iif(result = '', 'RUNNING', result), reason, problem, ticks, began, changed,
		coalesce(wake, ?), coalesce(due, ?), tree, coalesce(driver, ''), waiting, (SELECT count(*) FROM requests WHERE run = runs.number)
		FROM runs `+where+` ORDER BY number`, Never, Never, id)
	err = scanAll(rows, err, []any{
		&r.ID, &r.Status, &r.Reason, &r.Problem, &r.Ticks, &r.began, &r.changed, &r.wake, &r.due, &r.tree, &r.driver, &r.waiting, &r.Requests,
	}, func() { stored = append(stored, r) })
	if err == nil && len(stored) == 0 && id != "" {
		err = ErrNoRun
	}
	if err != nil {
		return nil, err
	}
	trees, alive, now := map[int64]*treeOutline{}, map[string]bool{}, time.Now().UnixNano()
	for _, r := range stored {
		if trees[r.tree] == nil {
			if trees[r.tree], err = outlineOf(db, r.tree); err != nil {
				return nil, err
			}
		}
		if _, isKnown := alive[r.driver]; !isKnown {
			alive[r.driver] = isAlive(path, r.driver, false)
		}
		r.Began, r.Changed, r.IsDriven = time.Unix(0, r.began), time.Unix(0, r.changed), alive[r.driver]
		if r.IsDue = r.due <= now || r.driver != "" && !r.IsDriven; r.wake != Never {
			r.Wake = time.Unix(0, r.wake)
		}
		trees[r.tree].describe(&r.Summary, r.waiting)
		all = append(all, r.Summary)
	}
	return all, nil
}

func outlineOf(db querier, tree int64) (*treeOutline, error) {
	var header []byte
	var o treeOutline
	err := db.QueryRowContext(context.Background(), `SELECT header FROM trees WHERE number = ?`, tree).Scan(&header)
	if err == nil {
		err = json.Unmarshal(header, &o)
	}
	if err != nil {
		return nil, fmt.Errorf("the database is damaged in tree %d: %w", tree, err)
	}
	return &o, nil
}

func (o *treeOutline) describe(s *Summary, waiting string) {
	if s.Tree = o.Tree; s.Tree == "" && len(o.Nodes) > 0 {
		s.Tree = o.Nodes[0].Name
	}
	for text := range strings.FieldsSeq(waiting) {
		if uid, _ := strconv.Atoi(text); uid >= 1 && uid <= len(o.Nodes) {
			s.Waiting = append(s.Waiting, o.Nodes[uid-1].Place)
		}
	}
}
