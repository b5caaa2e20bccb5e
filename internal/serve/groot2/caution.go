package groot2

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Some requests can crash or freeze a BehaviorTree.CPP program, and nothing that is safe to ask tells its version:
// 4.9.1 and 4.10 send the same XML, headers and errors. So a client makes those requests only of Ticktree's own
// publisher, or if the user names a version that bears them. docs/reference/groot2.md has the causes.

// A Version is what the user says of a program's BehaviorTree.CPP. The zero Version says nothing.
type Version struct{ major, minor int }

var (
	locksBoards    = Version{4, 9}  // while it lists their keys
	locksRecording = Version{4, 10} // before it sizes the reply
	hooksAfter     = Version{4, 10} // earlier ones put such a hook before the node, and then cannot find it
)

var versionText = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})(\.\d+)?$`)

// ParseVersion reads a version such as 4.10 or 4.6.2.
func ParseVersion(text string) (Version, error) {
	m := versionText.FindStringSubmatch(text)
	if m == nil {
		return Version{}, fmt.Errorf("%.40q is not a version such as 4.10 or 4.6.2", text)
	}
	major, _ := strconv.Atoi(m[1])
	minor, _ := strconv.Atoi(m[2])
	v := Version{major, minor}
	if v.before(Version{4, 1}) {
		return Version{}, fmt.Errorf("BehaviorTree.CPP %s does not publish for Groot2, which needs 4.1 or later", text)
	}
	return v, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.major, v.minor) }

func (v Version) before(w Version) bool {
	return v.major < w.major || v.major == w.major && v.minor < w.minor
}

// ownMark ends the UUID of Ticktree's publisher. To other clients a UUID means nothing, so it cannot trouble them.
const ownMark = "TkTree"

// ownWords are in the models of every release of Ticktree whose UUID has no mark.
const ownWords = ">milliseconds to wait before the child starts</input_port>"

func isTicktree(uuid string, xml []byte) bool {
	return strings.HasSuffix(uuid, ownMark) || bytes.Contains(xml, []byte(ownWords))
}

// withhold says what must not be asked of a publisher that is not Ticktree's.
func (v Version) withhold(tree record.Header) live.Withheld {
	w := live.Withheld{
		Transitions: v.unless(locksRecording, "Each tick here is only a sample of the statuses, so it may lack nodes that ran, "+
			"and an answer to why may be wrong. Asking for every change of status can crash"),
		Entries:    v.unless(locksBoards, "The blackboard is not shown. Asking for it can crash"),
		AfterHooks: v.unless(hooksAfter, "A breakpoint after a node is not offered. It can freeze the tree in"),
	}
	if i := slices.IndexFunc(tree.Nodes, unsetsAnEntry); i >= 0 {
		w.Entries = fmt.Sprintf("The blackboard is not shown. Asking for it can crash any version of BehaviorTree.CPP "+
			"while an entry is being unset, as this tree's %s does.", tree.Nodes[i].Type)
	}
	return w
}

func unsetsAnEntry(n record.Node) bool { return n.Rules().PortFor(spec.Unsets) != nil }

// unless completes the account of a harm, or returns "" if v has the cure.
func (v Version) unless(cure Version, harm string) string {
	switch {
	case !v.before(cure):
		return ""
	case v == Version{}:
		return fmt.Sprintf("%s BehaviorTree.CPP before %v, and the program does not tell its version. If you know it, give --btcpp-version.", harm, cure)
	}
	return fmt.Sprintf("%s BehaviorTree.CPP before %v, and --btcpp-version says %v.", harm, cure, v)
}
