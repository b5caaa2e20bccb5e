package monitor_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/monitor"
)

func Example() {
	instance := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New()

	mux := http.NewServeMux()
	mux.Handle("/tree/", monitor.Attach(instance))

	server := httptest.NewServer(mux)
	defer server.Close()
	page, err := http.Get(server.URL + "/tree/")
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = page.Body.Close() }()
	fmt.Println(page.Status, page.Header.Get("Content-Type"))
	// Output: 200 OK text/html; charset=utf-8
}

func ExampleMonitor_Listen() {
	instance := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New()

	m := monitor.Attach(instance, monitor.AllowControl())
	defer func() { _ = m.Close() }()
	url, err := m.Listen("") // a free port on loopback
	if err != nil {
		log.Print(err)
		return
	}
	log.Print("the tree is at ", url)

	fmt.Println(strings.HasSuffix(url, "/?token="+m.Token()))
	// Output: true
}

func ExampleMonitor_PublishGroot2() {
	instance := bt.MustCompile(bt.Sequence(bt.AlwaysSuccess())).New()

	m := monitor.Attach(instance)
	defer func() { _ = m.Close() }()
	addr, err := m.PublishGroot2(":0") // Groot2 looks for ":1667" unless told otherwise
	if err != nil {
		log.Print(err)
		return
	}

	fmt.Println(strings.HasPrefix(addr, "127.0.0.1:"))
	// Output: true
}
