package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/trace"
)

// lastOnly has nothing to do with Nav2's RoundRobin.
type lastOnly struct{}

func (lastOnly) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	return children[len(children)-1].Tick()
}

func (lastOnly) OnHalted(*bt.Context) {}

func command(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	if err := root.Execute(); err != nil {
		t.Fatalf("bt %v: %v\n%s", args, err, &out)
	}
	return out.String()
}

func TestAProgramsOwnTypeIsNotTakenForItsNamesake(t *testing.T) {
	in := func(name string) string { return filepath.Join(t.TempDir(), name) }
	treeFile, traceFile, logFile := in("tree.xml"), in("run.jsonl"), in("run.btlog")
	xml := `<root BTCPP_format="4"><BehaviorTree><RoundRobin><Sleep name="first"/><Sleep name="last"/></RoundRobin></BehaviorTree></root>`
	err := os.WriteFile(treeFile, []byte(xml), 0o600)
	tree, loadErr := btxml.Load(treeFile, bt.Control("RoundRobin", lastOnly{}), bt.ConditionFunc("Sleep", func(*bt.Context) bool { return true }))
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	instance := tree.New()
	recorder, err := trace.Create(instance, traceFile)
	if err != nil {
		t.Fatal(err)
	}
	_, err = instance.Tick()
	if err := errors.Join(err, recorder.Close()); err != nil {
		t.Fatal(err)
	}

	if out := command(t, "replay", traceFile, treeFile); !strings.Contains(out, "No difference") {
		t.Error(out)
	}
	command(t, "export", traceFile, "-o", logFile)
	for _, recording := range []string{traceFile, logFile} {
		out := command(t, "why", recording, "first", "--tick", "1") + command(t, "why", recording, "last", "--tick", "1")
		if !strings.Contains(out, "its own logic") || strings.Contains(out, "turn") || strings.Contains(out, "waited") {
			t.Errorf("%s:\n%s", filepath.Base(recording), out)
		}
	}
}
