package why

import (
	"strings"

	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// say fills in one of the phrases of [spec.Words]. The child's name is given if it has been chosen already.
// It returns "" for a phrase that this version cannot fill in.
func (s *scene) say(phrase, child string) string {
	var text strings.Builder
	for {
		plain, rest, opened := strings.Cut(phrase, "{")
		text.WriteString(term.Safe(plain))
		if !opened {
			return text.String()
		}
		name, after, _ := strings.Cut(rest, "}")
		fact, known := s.fact(name, child)
		if !known {
			return ""
		}
		text.WriteString(fact)
		phrase = after
	}
}

func (s *scene) fact(name, child string) (text string, known bool) {
	hasChild, tickedChild := len(s.children) > 0, s.last != none
	switch word, port, _ := strings.Cut(name, " "); {
	case word == "attr":
		return s.attr(term.Safe(port)), true
	case word == "ports":
		return s.ports(port), true
	case name == "values":
		return s.values(s.at), true
	case name == "drawn":
		return s.drawn(), true
	case name == "since start":
		return s.sinceStart(), true
	case name == "ended":
		return s.when(s.latest(s.UID, returned, s.at)), true
	case name == "child" && child != "":
		return child, true
	case name == "child" && hasChild:
		return s.name(s.children[0]), true
	case name == "child did" && tickedChild:
		return s.did(s.last), true
	case name == "child which" && tickedChild:
		return s.which(s.last), true
	case name == "child ended" && hasChild:
		return s.recall(s.children[0], s.at), true
	case name == "after success" && hasChild:
		return s.afterSuccess(), true
	}
	return "", false
}

func (s *scene) sinceStart() string {
	if m := s.latest(s.UID, started, s.at+1); !s.timeless && m.Tick != s.tick.Number {
		return ", having started" + s.ago(m)
	}
	return ""
}

func (s *scene) afterSuccess() string {
	child := s.children[0]
	if s.latest(child, returned, s.at).Status != spec.Success {
		return ""
	}
	return " after " + s.name(child) + " succeeded" + s.ago(s.latest(child, succeeded, s.at))
}
