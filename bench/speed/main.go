// Command speed measures the pipeline beside River on SQLite, goqite and NATS
// JetStream, and ends with a line "ratio NAME VALUE" for each comparison.
//
// Every system gets the same events, on the same disk, with a sync on every
// commit. A run lasts from the first enqueue until the last event is settled, and
// fails unless the handler got each event once. A missed target is no failure.
//
// With -footprint it measures memory, disk and idle time instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/footprint"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
)

// A bench is one invocation.
type bench struct {
	options
	out, log io.Writer
	scratch  string
	build    func() (queue.Build, error)
	trained  func() (dir string, err error) // a store with a trained model
}

type options struct {
	rows          []string
	systems       []systemName
	scale         float64
	rounds        int
	dir, profiles string
}

func main() {
	footprint.ServeChild()
	o, err := parse(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = execute(ctx, o, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

// parse reads the arguments, and tells log what is wrong with them.
func parse(args []string, log io.Writer) (options, error) {
	o := options{systems: systemNames()}
	var usual, footprints, all []string
	for _, r := range rows {
		usual, all = append(usual, r.name), append(all, r.name)
	}
	for _, r := range footprint.Rows {
		footprints, all = append(footprints, r.Name), append(all, r.Name)
		if r.Quick {
			usual = append(usual, r.Name)
		}
	}
	flags := flag.NewFlagSet("speed", flag.ContinueOnError)
	flags.SetOutput(log)
	choice(flags, &o.rows, "rows", all)
	slow := flags.Bool("footprint", false, "measure every row about memory, disk and idle time; alone, no ratio")
	choice(flags, &o.systems, "systems", systemNames())
	flags.Float64Var(&o.scale, "scale", 1, "multiply every size and duration by this")
	flags.IntVar(&o.rounds, "rounds", 0, "runs of each system (default: 5 to 11, by row)")
	flags.StringVar(&o.dir, "dir", "", "a `folder` on the disk to measure (default: the temporary folder)")
	flags.StringVar(&o.profiles, "profiles", "", "a `folder` for CPU and heap profiles of our runs through the Go API")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 || !(o.scale > 0 && o.scale <= 100) || o.rounds < 0 {
		err := errors.New("speed takes only flags, with -scale above 0 and up to 100, and -rounds not negative")
		fmt.Fprintln(log, err)
		return o, err
	}
	if *slow {
		o.rows = append(o.rows, footprints...)
	} else if o.rows == nil {
		o.rows = usual
	}
	return o, nil
}

// choice defines a flag that takes some of the known names.
func choice[Name ~string](flags *flag.FlagSet, chosen *[]Name, name string, known []Name) {
	var texts []string
	for _, name := range known {
		texts = append(texts, string(name))
	}
	all := strings.Join(texts, ",")
	flags.Func(name, "measure only these `names`, of "+all, func(list string) error {
		*chosen = nil
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(texts, name) {
				return fmt.Errorf("%q is none of %s", name, all)
			}
			*chosen = append(*chosen, Name(name))
		}
		return nil
	})
}

func execute(ctx context.Context, o options, out, log io.Writer) error {
	scratch, err := os.MkdirTemp(o.dir, "tinyeventqueues-speed-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := &bench{options: o, out: out, log: log, scratch: scratch}
	b.build = sync.OnceValues(func() (queue.Build, error) { return queue.BuildLibrary(ctx, scratch) })
	b.trained = sync.OnceValues(func() (string, error) {
		dir := filepath.Join(scratch, "trained")
		return dir, train(ctx, dir)
	})
	fmt.Fprintf(out, "%s, %s/%s, %d cores, scale %v\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), o.scale)

	measured := map[string][]*entrant{}
	for _, w := range workloads {
		chosen := b.entrants(w)
		if len(chosen) == 0 {
			continue
		}
		measured[w.name], err = b.compare(ctx, w, chosen)
		if err != nil {
			return err
		}
		printFigures(out, w, measured[w.name])
	}
	for _, r := range footprint.Rows {
		if slices.Contains(o.rows, r.Name) {
			if err := b.measureFootprint(ctx, r); err != nil {
				return fmt.Errorf("%s: %w", r.Name, err)
			}
		}
	}
	var ratios []ratio
	for _, r := range rows {
		if result, ok := r.ratio(measured[r.workload]); ok && slices.Contains(o.rows, r.name) {
			ratios = append(ratios, result)
		}
	}
	printRatios(out, ratios)
	return nil
}

// measureFootprint measures and prints a row of the footprint.
func (b *bench) measureFootprint(ctx context.Context, r footprint.Row) error {
	b.progress("%s", r.Name)
	setup := footprint.Setup{Dir: filepath.Join(b.scratch, r.Name), Scale: b.scale, Build: b.build}
	defer os.RemoveAll(setup.Dir)
	if b.profiles != "" {
		setup.Profile = filepath.Join(b.profiles, r.Name)
	}
	findings, err := r.Measure(ctx, setup)
	if err == nil {
		printFindings(b.out, r, findings)
	}
	return err
}

// entrants returns the chosen systems that the chosen rows need on w.
func (b *bench) entrants(w workload) []system {
	return slices.DeleteFunc(slices.Clone(systems), func(s system) bool {
		return !slices.Contains(b.systems, s.name) || !slices.ContainsFunc(rows, func(r row) bool {
			return r.workload == w.name && slices.Contains(b.rows, r.name) && (r.system == s.name || slices.Contains(r.rivals, s.name))
		})
	})
}

func (b *bench) progress(format string, args ...any) { fmt.Fprintf(b.log, "  "+format+"\n", args...) }
