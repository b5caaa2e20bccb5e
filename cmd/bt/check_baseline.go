package main

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/study/baseline"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/outfile"
)

func baselineOutput(name string) outfile.File {
	return outputFile("--write-baseline", name, baselineFile)
}

// writeBaseline writes none from a check that was cut short, since that would drop what the old one has.
func writeBaseline(name string, found []lint.Finding, disk project.Disk) (*baseline.Baseline, error) {
	b := baseline.New(name, found, disk)
	var stoppers []lint.Finding
	left, _ := b.Sift(found, nil, disk)
	for _, f := range left {
		if f.Severity == lint.Error {
			stoppers = append(stoppers, f)
		}
	}
	if len(stoppers) > 0 {
		return nil, fmt.Errorf("%sno baseline was written, since these errors keep files from being checked; mend them, or ignore the files in ticktree.yaml", lint.Text(stoppers))
	}
	data, err := b.Bytes()
	if err != nil {
		return nil, err
	}
	return b, baselineOutput(name).WriteBytes(data)
}

// sift drops the findings that a baseline has, and says how many places those have.
func sift(known *baseline.Baseline, found []lint.Finding, paths []string, disk project.Disk) (fresh []lint.Finding, remarks []string) {
	checked, _ := project.List(paths, disk) // the check has reported what is missing
	fresh, gone := known.Sift(found, checked, disk)
	remark := fmt.Sprintf("in the baseline: %d", len(lint.Ungroup(found))-len(lint.Ungroup(fresh)))
	if gone > 0 {
		remark += fmt.Sprintf(", and %d no longer found (--write-baseline drops them)", gone)
	}
	return fresh, []string{remark}
}
