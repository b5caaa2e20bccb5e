package viewer

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
)

var (
	fileReference = regexp.MustCompile(`(href|src)="([\w.-]+)"`)
	moduleImport  = regexp.MustCompile(`(?m)^(import (?:.* from )?)"\./`)
)

// WritePage writes some ticks of a recording as one HTML file that needs no server. All that comes from the recording
// is in base64 there, so none of it can be taken for markup.
func WritePage(to io.Writer, title string, source record.Source, ticks moment.Range) error {
	b, err := readBundle(title, source, ticks, mostBundledAnswers)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(to) // which keeps its first error
	before, after, _ := strings.Cut(inlinePage(), "</body>")
	_, _ = w.WriteString(before)
	zipper := gzip.NewWriter(nil)
	err = b.write(func(name string, content any) error {
		_, _ = fmt.Fprintf(w, `<script type="text/plain" id="bundle-%s">`, name)
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		zipper.Reset(encoder)
		err := errors.Join(json.NewEncoder(zipper).Encode(content), zipper.Close(), encoder.Close())
		_, _ = w.WriteString("</script>\n")
		return err
	})
	if err != nil {
		return err
	}
	_, _ = w.WriteString("</body>" + after)
	return w.Flush()
}

// inlinePage returns index.html with the files that it needs as data URLs, and with a policy that lets it load nothing else.
// A module at such a URL has no neighbours, so the modules find each other through an import map.
func inlinePage() string {
	modules := map[string]string{}
	names, _ := fs.Glob(page, "page/*.js") // the pattern is sound
	for _, name := range names {
		if name = path.Base(name); name != "main.js" && name != "types.js" {
			modules["viewer/"+name] = dataURL(name)
		}
	}
	importMap, _ := json.Marshal(map[string]any{"imports": modules}) // of strings
	digest := sha256.Sum256(importMap)
	head := fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; img-src data:; style-src data:; script-src data: 'sha256-%s'">
  <script type="importmap">%s</script>
  <title>`, base64.StdEncoding.EncodeToString(digest[:]), importMap)

	index, _ := page.ReadFile("page/index.html") // it is embedded
	inlined := fileReference.ReplaceAllStringFunc(string(index), func(reference string) string {
		parts := fileReference.FindStringSubmatch(reference)
		return fmt.Sprintf("%s=%q", parts[1], dataURL(parts[2]))
	})
	return strings.Replace(inlined, "<title>", head, 1)
}

func dataURL(name string) string {
	content, _ := page.ReadFile("page/" + name) // it is embedded
	content = moduleImport.ReplaceAll(content, []byte(`$1"viewer/`))
	return "data:" + mediaTypes[path.Ext(name)] + ";charset=utf-8;base64," + base64.StdEncoding.EncodeToString(content)
}
