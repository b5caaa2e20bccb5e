package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
)

func TestWhatWasTakenIsGivenBack(t *testing.T) {
	const work = `<Sequence><Take/><Use/></Sequence>`
	for job, wantTicks := range map[string]int{ // of the shortest counterexample
		`<Finally name="job">` + work + `<Give/></Finally>`:                                                    0,
		`<Finally name="job"><Finally>` + work + `<Sleep msec="200"/></Finally><Give/></Finally>`:              0,
		`<Repeat name="job" num_cycles="3"><Finally>` + work + `<Give/></Finally></Repeat>`:                    0,
		`<Sequence name="job"><Take/><Finally><Use/><Give/></Finally></Sequence>`:                              0,
		`<Sequence name="job"><Take/><Wait/><Finally><Use/><Give/></Finally></Sequence>`:                       1,
		`<Finally name="job">` + work + `<Give _skipIf="true"/></Finally>`:                                     1,
		`<Sequence name="job">` + work + `<Give/></Sequence>`:                                                  1,
		`<Sequence name="job"><TryCatch catch_on_halt="true">` + work + `<Give/></TryCatch><Give/></Sequence>`: 2,
	} {
		p := loadXML(t, fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="Main"><ReactiveSequence><Condition ID="Ok"/>%s</ReactiveSequence></BehaviorTree></root>`, job))
		property := &scenario.Property{Kind: scenario.Never, Test: key("between(Take, Give) && !active(job)"), Assume: []scenario.Text{key("!failed(Give)")}}
		r, err := verify.Check(t.Context(), p, &scenario.Scenario{}, property, verify.Options{})
		switch {
		case err != nil:
			t.Errorf("%s: %v", job, err)
		case wantTicks == 0 && (r.Verdict != verify.Holds || len(r.Warnings) > 0), wantTicks > 0 && (r.Run == nil || r.Run.Scenario.Ticks != wantTicks):
			t.Errorf("%s: want a counterexample of %d ticks, got\n%s", job, wantTicks, verify.Report(r))
		}
	}
}

func TestAnEndlessCleanupIsNoLoopThatIsMeant(t *testing.T) {
	p := loadXML(t, `<root BTCPP_format="4"><BehaviorTree ID="Main"><Finally><Use/><Repeat num_cycles="-1"><AlwaysSuccess/></Repeat></Finally></BehaviorTree></root>`)
	r, err := verify.Check(t.Context(), p, &scenario.Scenario{}, nil, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if report := verify.Report(r); !strings.Contains(report, "can never finish") {
		t.Error(report)
	}
}

// The cleanup stands before the second condition, and reads the fact after it.
func TestAFactLastsIntoALeftCleanup(t *testing.T) {
	p := loadXML(t, `<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
		<ForceSuccess><Timeout msec="100"><Finally><Use/><Condition ID="Ok" _onFailure="late := false" _onSuccess="late := true"/></Finally></Timeout></ForceSuccess>
		<ForceSuccess><Condition ID="Ok" _onFailure="early := false" _onSuccess="early := true"/></ForceSuccess>
		<Last/>
	</Sequence></BehaviorTree></root>`)
	r, err := verify.Check(t.Context(), p, &scenario.Scenario{}, &scenario.Property{Kind: scenario.Never, Test: key("halted(Use) && early != late")}, verify.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != verify.Holds {
		t.Error(verify.Report(r))
	}
}
