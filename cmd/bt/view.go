package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/session"
	"github.com/ticktree/ticktree/internal/serve/groot2"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/viewer"
	"github.com/ticktree/ticktree/internal/text/term"
)

type viewFlags struct {
	scenario, tree, connect, groot2, listen string
	caseName                                string
	at                                      moment.Moment
	control, noBrowser                      bool
	btcppVersion                            string
	version                                 groot2.Version // btcppVersion, once it is checked
}

func viewCommand() *cobra.Command {
	var f viewFlags
	cmd := &cobra.Command{
		Use:   "view [TREE.xml... | TRACE | --connect HOST:PORT]",
		Short: "Watch a simulation, a recording or a running program in the browser",
		Long: `Serve a page that shows a tree run, with its timeline and its blackboard.

Given tree files or a scenario, it simulates them in real time, with mocks that you can
change, and reloads when a file is saved. Given a trace, it shows that run, and follows
it as it grows. With --connect, it follows a program that publishes for Groot2. Some requests
can crash an older BehaviorTree.CPP, and a program does not tell its version. So a C++
program's statuses are only sampled, and its blackboard is not shown, unless
--btcpp-version allows more.

` + treesHelp + `
` + traceHelp + `
` + timeHelp + `
ADDR is HOST:PORT, or :PORT for loopback.

It prints the address of the page, and serves until Ctrl-C.`,
		Example: `  bt view patrol.xml --scenario low-battery.yaml
  bt view run.jsonl
  bt view --connect localhost:1667 --control
  bt view --connect robot:1667 --btcpp-version 4.10
  bt view patrol.xml --groot2 127.0.0.1:1667 --no-browser`,
		ValidArgsFunction: completeFiles(append([]string{"xml", "btproj"}, recording.Extensions...)...),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.check(paths); err != nil {
				return usageError(cmd, err)
			}
			for _, name := range []string{"run", "edition"} {
				if cmd.Flags().Changed(name) && !slices.ContainsFunc(paths, recording.Is) {
					return usageError(cmd, fmt.Errorf("--%s is for a recording", name))
				}
			}
			if hasBagFlags(cmd) && !slices.ContainsFunc(paths, recording.Is) {
				return usageError(cmd, errors.New("--xml and --topic are for a ROS 2 bag, and none is named"))
			}
			var err error
			if f.caseName, err = caseOf(cmd); err != nil {
				return err
			}
			return f.view(cmd, paths)
		},
	}
	flags := cmd.Flags()
	scenarioFlag(cmd, &f.scenario)
	treeFlag(cmd, &f.tree)
	flags.StringVar(&f.connect, "connect", "", "follow the program that publishes for Groot2 at `HOST:PORT`")
	flags.StringVar(&f.btcppVersion, "btcpp-version", "", "the `VERSION` of BehaviorTree.CPP that the connected program runs; naming too new a one can crash it")
	flags.BoolVar(&f.control, "control", false, "allow breakpoints and forced results on a connected program, or from Groot2 clients on other machines")
	flags.StringVar(&f.groot2, "groot2", "", "also publish the simulation for Groot2 at `ADDR`")
	flags.StringVar(&f.listen, "listen", "", "serve the page at `ADDR` (default: a free port on loopback)")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "only serve; do not open a browser")
	completeNothing(cmd, "connect", "btcpp-version", "groot2", "listen")
	momentFlag(cmd, &f.at, "at", "open a recording at `TIME`")
	recordingFlags(cmd)
	return cmd
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func (f *viewFlags) check(paths []string) error {
	recorded, forSimulation := slices.ContainsFunc(paths, recording.Is), f.scenario+f.tree+f.groot2 != ""
	if i := slices.IndexFunc(paths, func(path string) bool { return hasExtension(path, ".yaml", ".yml") && !rosbag.Is(path) }); i >= 0 {
		return fmt.Errorf("%s looks like a scenario; give it as --scenario %[1]s", paths[i])
	}
	switch {
	case f.connect != "" && len(paths) > 0:
		return errors.New("--connect takes no files: the program sends its tree")
	case recorded && len(paths) > 1:
		return errors.New("give a recording alone: it describes its own tree, and that of a bag goes after --xml")
	case (recorded || f.connect != "") && forSimulation:
		return errors.New("--scenario, --tree and --groot2 are for a simulation")
	case !recorded && !f.at.IsZero():
		return errors.New("--at is for a recording")
	case f.control && f.connect+f.groot2 == "":
		return errors.New("--control is for --connect or --groot2")
	case f.btcppVersion != "" && f.connect == "":
		return errors.New("--btcpp-version is for --connect")
	case f.connect != "":
		_, port, _ := net.SplitHostPort(f.peer())
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return fmt.Errorf("--connect takes HOST:PORT, such as localhost:1667, not %q", f.connect)
		}
		return f.checkVersion()
	case len(paths) == 0 && f.scenario == "":
		return errors.New("nothing to show: name a tree file or a recording, or give --scenario or --connect")
	}
	return nil
}

func (f *viewFlags) checkVersion() (err error) {
	if f.btcppVersion == "" {
		return nil
	}
	if f.version, err = groot2.ParseVersion(f.btcppVersion); err != nil {
		return fmt.Errorf("--btcpp-version: %w", err)
	}
	return nil
}

// tcpAddress also takes an address as ZeroMQ spells it.
func tcpAddress(addr string) string { return viewer.OnLoopback(strings.TrimPrefix(addr, "tcp://")) }

func (f *viewFlags) peer() string { return tcpAddress(f.connect) }

func (f *viewFlags) view(cmd *cobra.Command, paths []string) error {
	var publisher *groot2.Publisher
	if f.groot2 != "" {
		var err error
		addr := tcpAddress(f.groot2)
		if publisher, err = groot2.Publish(addr, f.control || viewer.IsLoopback(addr)); err != nil {
			return fmt.Errorf("cannot publish for Groot2: %w", err)
		}
		defer func() { _ = publisher.Close() }()
	}
	v, err := f.open(cmd, paths, publisher)
	if err != nil {
		return err
	}
	defer v.Close()
	server, err := v.Listen(f.listen)
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()

	ends := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // closing the terminal must take our hooks out of a program too
		ends = append(ends, syscall.SIGHUP)
	}
	interrupted, stop := signal.NotifyContext(cmd.Context(), ends...)
	defer stop()
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), server.URL); err != nil {
		return err
	}
	if publisher != nil {
		cmd.PrintErrln("Publishing for Groot2 at", publisher.Addr())
	}
	cmd.PrintErrln("Press Ctrl-C to stop.")
	if !f.noBrowser {
		go openBrowser(cmd, server.URL)
	}
	<-interrupted.Done()
	return nil
}

// openBrowser may not return until the browser quits.
func openBrowser(cmd *cobra.Command, url string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if browser.OpenURL(url) != nil {
		cmd.PrintErrln("No browser could be opened; open the address above in one.")
	}
}

func (f *viewFlags) open(cmd *cobra.Command, paths []string, publisher *groot2.Publisher) (*viewer.Viewer, error) {
	report := func(text string) { cmd.PrintErrln(term.SafeLines(text)) }
	if f.connect != "" {
		target, err := targetAt(cmd, ".")
		if err != nil {
			return nil, err
		}
		return viewer.Connection(f.peer(), f.control, func(addr string, show func(live.Update)) *groot2.Client {
			return groot2.Connect(addr, f.version, target, show)
		}), nil
	}
	if slices.ContainsFunc(paths, recording.Is) {
		v, err := f.openRecorded(cmd, paths[0])
		if err != nil || f.at.IsZero() {
			return v, err
		}
		return v, v.OpenAt(f.at)
	}
	// A mistake in a file can be mended while the page shows it. One in the command cannot.
	files := append(slices.Clip(paths), f.scenario)
	for _, path := range files {
		if _, err := os.Stat(path); err != nil && path != "" {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
	}
	if sc, err := scenario.Load(f.scenario); err == nil {
		if _, err := sc.Pick(f.caseName); err != nil {
			return nil, err
		}
	}
	simulator := session.New(paths, f.scenario, f.tree, targetOf(cmd))
	simulator.Case = f.caseName
	s := viewer.Simulation{Simulator: simulator, Files: files, Report: report}
	if publisher != nil {
		s.Publish = publisher.Serve
	}
	return viewer.Simulate(s), nil
}
