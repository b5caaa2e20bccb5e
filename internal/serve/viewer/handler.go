package viewer

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

// What one Viewer gives its clients.
const (
	maxBody     = 1 << 20
	maxRequests = 64
	requestTime = 10 * time.Second // to send a request, and again to take the answer
)

//go:embed page
var page embed.FS

// The system's table of types is not used, because on Windows it may call a module plain text.
var mediaTypes = map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

// An endpoint returns a document, nil for no content, or a value to send as JSON.
type endpoint struct {
	method string
	answer func(*Viewer, *http.Request) (any, error)
}

type document struct {
	mediaType string
	saveAs    string
	content   []byte
}

var endpoints = map[string]endpoint{
	"state":    {http.MethodGet, (*Viewer).getState},
	"tree":     {http.MethodGet, (*Viewer).getTree},
	"layout":   {http.MethodPost, (*Viewer).getLayout},
	"tick":     {http.MethodGet, (*Viewer).getTick},
	"find":     {http.MethodGet, (*Viewer).getFind},
	"lanes":    {http.MethodPost, (*Viewer).getLanes},
	"next":     {http.MethodGet, (*Viewer).getNext},
	"search":   {http.MethodPost, (*Viewer).search},
	"overview": {http.MethodGet, (*Viewer).getOverview},
	"node":     {http.MethodGet, (*Viewer).getNode},
	"writer":   {http.MethodGet, (*Viewer).getWriter},
	"changes":  {http.MethodGet, (*Viewer).getChanges},
	"gaps":     {http.MethodGet, (*Viewer).getGaps},
	"control":  {http.MethodPost, (*Viewer).control},
	"scenario": {http.MethodGet, (*Viewer).getScenario},
}

// ServeHTTP looks only at the end of the path, so that a Viewer may be mounted under any prefix.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	// A program's own server may have no timeouts. Not every ResponseWriter has deadlines.
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Now().Add(requestTime))
	_ = deadlines.SetWriteDeadline(time.Now().Add(2 * requestTime))
	ctx, cancel := context.WithTimeout(r.Context(), requestTime)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)

	select {
	case v.requests <- struct{}{}:
		defer func() { <-v.requests }()
		answer, err := v.answer(r)
		respond(w, answer, err)
	default:
		respond(w, nil, refuse(http.StatusTooManyRequests, fmt.Sprintf("%d requests are in progress already", maxRequests)))
	}
}

func (v *Viewer) answer(r *http.Request) (any, error) {
	if err := checkSite(r); err != nil {
		return nil, err
	}
	folder, name := path.Split(r.URL.Path)
	e, found := endpoints[name]
	switch {
	case !found || !strings.HasSuffix("/"+folder, "/api/"):
		return pageFile(name)
	case !isLocal(r) && !v.hasToken(r):
		return nil, errNoToken
	case r.Method != e.method:
		return nil, refuse(http.StatusMethodNotAllowed, "this takes "+e.method)
	}
	select {
	case <-v.closed:
		return nil, errClosed
	default:
	}
	if v.follow != nil {
		defer v.follow()()
	}
	return e.answer(v.showing(r), r)
}

var errClosed = refuse(http.StatusGone, "the viewer has been closed")

func pageFile(name string) (any, error) {
	if name == "" {
		name = "index.html"
	}
	content, err := page.ReadFile("page/" + name)
	if mediaType := mediaTypes[path.Ext(name)]; err == nil && mediaType != "" {
		return document{mediaType: mediaType, content: content}, nil
	}
	return nil, refuse(http.StatusNotFound, "there is no such page")
}

// A longJSON is an answer that is sent as it is encoded.
type longJSON func(io.Writer) error

func respond(w http.ResponseWriter, answer any, err error) {
	if write, isLong := answer.(longJSON); isLong {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_ = write(w) // the client has gone
		return
	}
	d, isDocument := answer.(document)
	if err == nil && answer != nil && !isDocument {
		d.mediaType = "application/json"
		d.content, err = json.Marshal(answer)
	}
	if r, refused := errors.AsType[*refusal](err); refused {
		http.Error(w, r.message, r.status)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if answer == nil {
		w.WriteHeader(http.StatusNoContent)
	} else {
		if d.saveAs != "" {
			w.Header().Set("Content-Disposition", "attachment; filename="+d.saveAs)
		}
		w.Header().Set("Content-Type", d.mediaType+"; charset=utf-8")
		_, _ = w.Write(d.content) // the client has gone
	}
}

func readBody(r *http.Request, into any) error {
	data, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may have %d bytes at most", maxBody))
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	return nil
}

// maxNumber leaves room for arithmetic on tick numbers.
const maxNumber = min(math.MaxInt/2, 1<<48)

// readNumbers reads query parameters. One that is missing leaves its number as it is.
func readNumbers(r *http.Request, numbers map[string]*int) error {
	query := r.URL.Query()
	for name, into := range numbers {
		if text := query.Get(name); text != "" {
			n, err := strconv.Atoi(text)
			if err != nil || n < -1 || n > maxNumber {
				return fmt.Errorf("%s cannot be %q", name, text)
			}
			*into = n
		}
	}
	return nil
}
