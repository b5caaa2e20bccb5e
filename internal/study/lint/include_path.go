package lint

import (
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/text/source"
)

var includePath = &rule{
	name: "include-path",
	help: `BehaviorTree.CPP takes an include's path letter for letter. On Linux a \ separates no folders, and space around the path is part of it. A / works on every system.`,
	bad:  `<root BTCPP_format="4">` + "\n" + `  <include path="parts\dock.xml"/>` + "\n</root>",
	good: `<root BTCPP_format="4">` + "\n" + `  <include path="parts/dock.xml"/>` + "\n</root>",
	checkFile: func(f *writtenFile) {
		for include := range f.Root.Named(upgrade.IncludeTag) {
			for _, a := range include.Attrs {
				meant := strings.ReplaceAll(strings.TrimSpace(a.Value), `\`, "/")
				if (a.Name == upgrade.PathAttr || a.Name == upgrade.PackageAttr) && meant != a.Value && meant != "" {
					finding := source.Errorf(a.Pos, "BehaviorTree.CPP on Linux takes %s letter for letter, and finds no such file; write %q", a.Pos.Text(), meant)
					f.refuse(include, finding.WithFix(a.SetValue("Write "+meant, meant).AsSafe()))
				}
			}
		}
	},
}
