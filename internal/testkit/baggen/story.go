package baggen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	changeForm = regexp.MustCompile(`^(.+?)(?:#(\d+))?:([IRSF])([IRSF])$`)
	statuses   = map[string]string{"I": "IDLE", "R": "RUNNING", "S": "SUCCESS", "F": "FAILURE"}
)

// Story returns a message for each line, 10 ms after the line before. A line is changes such as Spin:IR, from IDLE to
// RUNNING, or Spin#3:RS with a UID. An empty one is a tick that changed nothing.
func Story(text string) (messages []Message, err error) {
	for i, line := range strings.Split(text, "\n") {
		var changes []Change
		for word := range strings.FieldsSeq(line) {
			parts := changeForm.FindStringSubmatch(word)
			if parts == nil {
				return nil, fmt.Errorf("%q is no change", word)
			}
			uid, _ := strconv.Atoi(parts[2]) // 0 if there is none
			changes = append(changes, Change{time.Unix(1e9, int64(i)*1e7), parts[1], uid, statuses[parts[3]], statuses[parts[4]]})
		}
		if changes != nil {
			messages = append(messages, Log(changes))
		}
	}
	return messages, nil
}
