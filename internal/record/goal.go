package record

// A Goal is one run of a navigator's tree, from the start of its root to its end.
type Goal struct {
	Tree     string   `json:"tree"` // its ID
	File     string   `json:"file"`
	AlsoFits []string `json:"also_fits,omitempty"` // other files that could as well have run
	Root     int      `json:"root_uid"`

	FirstTick   int     `json:"first_tick"`
	LastTick    int     `json:"last_tick"`
	Start       float64 `json:"start"` // the times of those ticks
	End         float64 `json:"end"`
	MissesStart bool    `json:"misses_start,omitempty"` // it began before its first tick
	Result      string  `json:"result"`                 // a status, or one of these
}

// The results of a Goal whose root gave none.
const (
	GoalHalted  = "halted"
	GoalUnknown = "unknown" // its end was not recorded
)

// GoalsOf lists the goals among the ticks that have been read from a source. Only a bag has any.
func GoalsOf(source Source) []Goal {
	if s, ok := source.(interface{ Goals() []Goal }); ok {
		return s.Goals()
	}
	return nil
}
