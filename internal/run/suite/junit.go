package suite

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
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

// JUnit returns the results as JUnit XML, with a case for each scenario and for each property.
// A scenario that did not load, or that faulted, is an error there.
func JUnit(results []*Result) ([]byte, error) {
	suite, seconds := junitSuite{Name: "bt test"}, 0.0
	for _, r := range results {
		own := &Result{Notices: r.Notices, Took: r.Took}
		own.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f Failure) bool { return f.ofProperty })
		for _, p := range r.properties {
			own.Took -= p.Took
		}
		file := Test{File: filepath.ToSlash(r.File), Case: r.Case}.Name()
		// A case that checked nothing would always pass.
		hasCase := !r.onlyProves || len(own.Failures) > 0
		if hasCase {
			suite.add(file, filepath.ToSlash(filepath.Dir(r.File)), own)
		}
		for i, p := range r.properties {
			if i == 0 && !hasCase {
				p.Notices = r.Notices
			}
			suite.add(p.name, file, &p.Result)
		}
		seconds += r.Took.Seconds()
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	data, err := xml.MarshalIndent(junitReport{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

func (s *junitSuite) add(name, class string, r *Result) {
	c := junitCase{
		Name: term.Safe(name), Class: term.Safe(class),
		Time: fmt.Sprintf("%.3f", r.Took.Seconds()), Output: r.NoticeText() + r.ProofText(timeline.Options{}),
	}
	switch r.Outcome() {
	case Passed:
	case NotHeld, Undecided:
		c.Failure, s.Failures = problem(r), s.Failures+1
	case NotLoaded, Faulted:
		c.Error, s.Errors = problem(r), s.Errors+1
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

func problem(r *Result) *junitProblem {
	first := r.Failures[0]
	message, _, _ := strings.Cut(first.Message, "\n")
	if first.Expected != "" {
		message += ": expected " + first.Expected + ", but " + first.Actual
	}
	return &junitProblem{term.Safe(message), r.FailureText(timeline.Options{})}
}
