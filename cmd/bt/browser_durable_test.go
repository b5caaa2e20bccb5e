package main

import "testing"

func TestPageShowsADurableRunsHistory(t *testing.T) {
	p := newTab(t)
	url, _ := startView(t, "../../compat/testdata/durable-1/runs.db", "--run", "cancelled")
	p.open(url)
	p.showsTick(1)
	p.press("h")
	p.showsTick(3)
	p.sees("#events", "Approval halted")
	p.showsEntry("receipt", `"paid"`, false)
}
