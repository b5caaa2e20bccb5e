// Package docs_test holds README.md and every page in docs to the product. The conventions:
//
//   - An xml block is a whole file or one node, and must load; unknown leaves are mocks.
//   - A yaml block is a scenario. Directly after an xml block it runs on that tree, and its expectations must hold.
//   - A go block is an excerpt of a Go file in the repository, apart from indentation and blank lines. "// …" skips lines.
//   - In a console block, each "$ bt" or "$ go run ./cmd/bt" command runs in the repository's root and must print what
//     follows it, standard error included. "…" alone on a line skips lines. Arguments may be quoted; there is no shell.
//   - A "console humble" block runs in a folder with Humble's default tree, if TICKTREE_HUMBLE_TREE names that file.
//   - Each line of a script block is "code → result": the last statement's value, "fault", or "error" if it does not load.
//   - A block with "untested" after its language, as in "console untested" for a server, is left alone.
//   - Relative links must lead to a file, and to a heading if they name one.
//   - The tables of nodes.md are made from the Specs; "go test ./docs -update" writes them.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = ".."

type page struct {
	path   string
	prose  string // all that is outside blocks
	blocks []block
}

type block struct {
	language, text string
	line           int
	tree           string // the xml block directly before it, if any
}

var fence = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text := readText(t, path)
	p, end := page{path: path, prose: fence.ReplaceAllString(text, "")}, 0
	for i, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		b := block{language: strings.TrimSpace(text[at[2]:at[3]]), text: text[at[4]:at[5]], line: 1 + strings.Count(text[:at[0]], "\n")}
		if i > 0 && p.blocks[i-1].language == "xml" && strings.TrimSpace(text[end:at[0]]) == "" {
			b.tree = p.blocks[i-1].text
		}
		p.blocks, end = append(p.blocks, b), at[1]
	}
	return p
}

func pages(t *testing.T) []page {
	t.Helper()
	all := []page{readPage(t, filepath.Join(root, "README.md"))}
	for _, path := range filesUnder(t, ".", ".md") {
		all = append(all, readPage(t, path))
	}
	return all
}

func filesUnder(t *testing.T, folder, extension string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		if filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// A reference is where a relative link leads.
type reference struct{ path, anchor string }

func (p page) references() (all []reference) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
		if strings.Contains(match[1], ":") {
			continue
		}
		file, anchor, _ := strings.Cut(match[1], "#")
		target := p.path
		if file != "" {
			target = filepath.Join(filepath.Dir(p.path), file)
		}
		all = append(all, reference{target, anchor})
	}
	return all
}

func TestLinksResolve(t *testing.T) {
	for _, p := range pages(t) {
		for _, to := range p.references() {
			if _, err := os.Stat(to.path); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if to.anchor != "" && filepath.Ext(to.path) == ".md" && !hasHeading(readPage(t, to.path), to.anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.path, to.path, to.anchor)
			}
		}
	}
}

func TestTheIndexLinksEveryPage(t *testing.T) {
	index := readPage(t, "README.md")
	linked := index.references()
	for _, path := range filesUnder(t, ".", ".md") {
		if path != index.path && !slices.Contains(linked, reference{path: path}) {
			t.Errorf("the index does not link %s", path)
		}
	}
}

func hasHeading(p page, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(p.prose, -1), func(match []string) bool {
		return anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
	})
}
