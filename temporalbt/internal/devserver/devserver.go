// Package devserver gives a package's tests a Temporal server of their own, in memory and on a loopback port.
package devserver

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Quiet is a logger for the SDK that drops everything.
var Quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// A Server is shared by all tests of a package.
type Server struct {
	Address string
	Client  client.Client
}

var (
	once    sync.Once
	server  Server
	failure error
	stop    = func() {}
)

// For returns the server, and starts it if need be. It skips a test if there is no temporal on PATH, and never downloads one.
func For(t *testing.T) Server {
	t.Helper()
	program, err := exec.LookPath("temporal")
	if os.Getenv("TICKTREE_TEST_ALL") == "" && (testing.Short() || err != nil) {
		t.Skip("it needs Temporal's command on PATH, and no -short")
	}
	if err == nil {
		once.Do(func() { failure = start(program) })
	}
	if err := errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	return server
}

// Stop is for TestMain.
func Stop() { stop() }

var settings = []string{
	`frontend.enableServerVersionCheck=false`,   // which would call Temporal's makers
	`history.timerProcessorMaxTimeShift="20ms"`, // or no timer is shorter than a second
	`history.workflowIdReuseMinimalInterval="0s"`,
	`matching.numTaskqueueReadPartitions=1`,
	`matching.numTaskqueueWritePartitions=1`,
}

func start(program string) error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server.Address = free.Addr().String()
	host, port, err := net.SplitHostPort(server.Address)
	if err := errors.Join(err, free.Close()); err != nil {
		return err
	}
	cmd := exec.Command(program, "server", "start-dev", "--headless", "--ip", host, "--port", port, "--log-level", "never")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "--dynamic-config-value", setting)
	}
	var complaints bytes.Buffer
	cmd.Stderr, cmd.SysProcAttr = &complaints, diesWithItsParent()
	started, ended := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // its parent is this thread
		defer close(ended)
		started <- cmd.Start()
		_ = cmd.Wait()
	}()
	if err := <-started; err != nil {
		return err
	}
	stop = func() {
		_ = cmd.Process.Kill()
		<-ended
	}
	for limit := time.After(2 * time.Minute); ; {
		if server.Client, err = client.Dial(client.Options{HostPort: server.Address, Identity: "test", Logger: Quiet}); err == nil {
			return nil
		}
		select {
		case <-ended:
			return fmt.Errorf("the server ended: %s", &complaints)
		case <-limit:
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
