// Package footprint measures what the pipeline costs in memory, disk and idle time.
//
// Each measurement runs in a fresh copy of this program, with the collector's
// default settings, and reads resident memory from the operating system.
package footprint

import (
	"context"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
)

// A Row is one of the targets.
type Row struct {
	Name, Title string
	// Quick rows take under a minute.
	Quick   bool
	Measure func(context.Context, Setup) ([]Finding, error)
}

// Rows lists them all.
var Rows = []Row{
	{"idle", "The library, loaded and idle", true, measureIdle},
	{"remembered", "A million remembered events, ingested in batches of 100", false, measureRemembered(100)},
	{"remembered1", "A million remembered events, ingested one at a time", false, measureRemembered(1)},
	{"backlog", "A million events behind an absent host, with limits so high that none spills", false, measureBacklog(false)},
	{"spilled", "A million events behind an absent host, with the shipped lanes", false, measureBacklog(true)},
	{"flood", "A direct message during a webhook flood at half the top rate", true, measureFlood},
	{"tenfold", "Ten times the events, conversations or waiting turns", false, measureTenfold},
	{"steady", "A steady load, for twelve times the retention time", false, measureSteady},
}

// A Setup is what a row is measured with.
type Setup struct {
	Dir     string  // an empty folder for stores
	Scale   float64 // multiplies every size and duration
	Profile string  // the start of the names of profiles, or "" for none
	Build   func() (queue.Build, error)
}

func (s Setup) count(n int) int { return max(10, int(s.Scale*float64(n))) }

func (s Setup) time(d time.Duration) time.Duration { return time.Duration(s.Scale * float64(d)) }

// A Finding is one figure.
type Finding struct {
	What  string
	Value float64
	Unit  string
	// Limit is what Value should stay under, or zero if it is only background.
	Limit float64
}

// Figure returns the value with its unit.
func (f Finding) Figure() string {
	switch f.Unit {
	case "events", "events/s":
		return fmt.Sprintf("%.0f %s", f.Value, f.Unit)
	case "MiB", "ms":
		return fmt.Sprintf("%.1f %s", f.Value, f.Unit)
	}
	return fmt.Sprintf("%.2f %s", f.Value, f.Unit)
}
