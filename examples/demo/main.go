// Command demo is "make run". It loads the library in the test host on a scratch
// SQLite store, sends it events, and shows the turns and totals that come out.
//
// It is also a small example of a host: see host.go.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

func main() {
	var options bustest.Options
	flag.StringVar(&options.Library, "library", "build/libtinyeventqueues.so", "the module to load")
	flag.StringVar(&options.Series, "series", "0.3", "the TinyBus series that it was built for")
	events := flag.String("events", "", "a `file` of events as JSON Lines (default: invented traffic)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, options, *events)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", printable.Line(err.Error()))
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, options bustest.Options, file string) error {
	events, err := readTraffic(file)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "tinyeventqueues-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options.Library, err = install(options.Library, scratch)
	if err != nil {
		return err
	}

	r := &report{out: out, start: time.Now()}
	h, err := startHost(ctx, options, "sqlite:"+filepath.Join(scratch, "store.db"), r.turn)
	if err != nil {
		return err
	}
	defer h.close()
	fmt.Fprintf(out, "Loaded %s %s in the test host, on a scratch SQLite store.\n", h.module.Manifest.Module.Name, h.module.Manifest.Module.Version)
	fmt.Fprintf(out, "Sending %d events within %v. %s\n\n", len(events), sendingTime, shortWaits)

	if err := play(ctx, events, h, r.results); err != nil {
		return err
	}
	stats, err := h.settled(ctx)
	if err != nil {
		return err
	}
	return r.totals(len(events), stats)
}

// install copies the library to a private folder, since a host refuses one that
// others could have replaced, or that lies behind a symbolic link.
func install(library, dir string) (string, error) {
	data, err := os.ReadFile(library)
	if err != nil {
		return "", err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	installed := filepath.Join(dir, filepath.Base(library))
	return installed, os.WriteFile(installed, data, 0o700)
}
