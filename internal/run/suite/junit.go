package suite

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/text/term"
)

type junitReport struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the results as JUnit XML. A scenario that did not load, or that faulted, is an error there.
func JUnit(results []*Result) ([]byte, error) {
	suite, seconds := junitSuite{Name: "bt test", Tests: len(results)}, 0.0
	for _, r := range results {
		c := junitCase{
			Name: term.Safe(Test{File: filepath.ToSlash(r.File), Case: r.Case}.Name()), Class: term.Safe(filepath.ToSlash(filepath.Dir(r.File))),
			Time: fmt.Sprintf("%.3f", r.Took.Seconds()), Output: r.NoticeText() + r.ProofText(timeline.Options{}),
		}
		switch r.Outcome() {
		case Passed:
		case NotHeld, Undecided:
			c.Failure, suite.Failures = problem(r), suite.Failures+1
		case NotLoaded, Faulted:
			c.Error, suite.Errors = problem(r), suite.Errors+1
		}
		suite.Cases, seconds = append(suite.Cases, c), seconds+r.Took.Seconds()
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	data, err := xml.MarshalIndent(junitReport{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

func problem(r *Result) *junitProblem {
	first := r.Failures[0]
	message, _, _ := strings.Cut(first.Message, "\n")
	if first.Expected != "" {
		message += ": expected " + first.Expected + ", but " + first.Actual
	}
	return &junitProblem{term.Safe(message), r.FailureText(timeline.Options{})}
}
