package suite

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

type coberturaReport struct {
	XMLName xml.Name `xml:"coverage"`
	coberturaRates
	LinesCovered    int                `xml:"lines-covered,attr"`
	LinesValid      int                `xml:"lines-valid,attr"`
	BranchesCovered int                `xml:"branches-covered,attr"`
	BranchesValid   int                `xml:"branches-valid,attr"`
	Version         string             `xml:"version,attr"`
	Timestamp       int64              `xml:"timestamp,attr"`
	Source          string             `xml:"sources>source"`
	Packages        []coberturaPackage `xml:"packages>package"`
}

type coberturaRates struct {
	LineRate   float64 `xml:"line-rate,attr"`
	BranchRate float64 `xml:"branch-rate,attr"`
	Complexity int     `xml:"complexity,attr"`
}

type coberturaPackage struct {
	Name string `xml:"name,attr"`
	coberturaRates
	Class coberturaClass `xml:"classes>class"`
}

type coberturaClass struct {
	Name     string `xml:"name,attr"`
	Filename string `xml:"filename,attr"`
	coberturaRates
	Methods struct{}        `xml:"methods"`
	Lines   []coberturaLine `xml:"lines>line"`
}

type coberturaLine struct {
	Number     int    `xml:"number,attr"`
	Hits       int    `xml:"hits,attr"`
	Branch     bool   `xml:"branch,attr"`
	Conditions string `xml:"condition-coverage,attr"`

	had, all int
}

// Cobertura returns the coverage as Cobertura XML, in which an outcome is a branch of its node's line.
// Paths start at the root of the git repository, as CI services expect, or else at the current folder.
func (c *Coverage) Cobertura() ([]byte, error) {
	report := coberturaReport{Version: "1", Timestamp: time.Now().UnixMilli(), Source: repositoryRoot()}
	var all []coberturaLine
	for _, f := range c.files() {
		name := f.identity
		if relative, err := filepath.Rel(report.Source, name); err == nil {
			name = relative
		}
		class := coberturaClass{Name: filepath.Base(name), Filename: filepath.ToSlash(name), Lines: f.lines()}
		class.coberturaRates, all = new(coberturaReport).count(class.Lines), append(all, class.Lines...)
		report.Packages = append(report.Packages, coberturaPackage{class.Filename, class.coberturaRates, class})
	}
	report.coberturaRates = report.count(all)
	data, err := xml.MarshalIndent(report, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

// count adds lines to the totals, and returns the rates.
func (r *coberturaReport) count(lines []coberturaLine) coberturaRates {
	for _, l := range lines {
		r.LinesCovered, r.LinesValid = r.LinesCovered+min(l.Hits, 1), r.LinesValid+1
		r.BranchesCovered, r.BranchesValid = r.BranchesCovered+l.had, r.BranchesValid+l.all
	}
	rate := func(some, all int) float64 { return float64(10_000*some/max(all, 1)) / 10_000 }
	return coberturaRates{LineRate: rate(r.LinesCovered, r.LinesValid), BranchRate: rate(r.BranchesCovered, r.BranchesValid)}
}

func (f coveredFile) lines() (lines []coberturaLine) {
	for _, n := range f.nodes {
		if len(lines) == 0 || lines[len(lines)-1].Number != n.pos.Line() {
			lines = append(lines, coberturaLine{Number: n.pos.Line(), Branch: true})
		}
		l := &lines[len(lines)-1]
		had, all := n.outcomes()
		l.Hits, l.had, l.all = max(l.Hits, n.counts[ran]), l.had+had, l.all+all
		l.Conditions = fmt.Sprintf("%d%% (%d/%d)", 100*l.had/l.all, l.had, l.all)
	}
	return lines
}

func repositoryRoot() string {
	here := identity(".")
	for folder := here; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return here
		}
	}
}
