package footprint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/profile"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// jobVariable holds a child's job, as JSON.
const jobVariable = "TINYEVENTQUEUES_FOOTPRINT_JOB"

// concurrency is the width of the webhooks' lane.
const concurrency = 1024

// A job tells a child what to do. Each probe reads the fields that it needs.
type job struct {
	Probe, Dir, Profile          string
	Events, Batch, Conversations int
	Length                       time.Duration
	ShippedLanes                 bool
	Build                        queue.Build
}

// A reading is a child's answer. Memory and stores are in MiB.
type reading struct {
	Before, Peak, After float64 // resident
	Seconds, CPUSeconds float64
	Rate                float64
	Events              uint64    // held or remembered, at the end
	Quiet, Busy         []float64 // direct messages' milliseconds beyond their debounce
	Resident, Stored    []float64 // over time
}

// A probe is the work of one child.
type probe func(ctx context.Context, j job, m *meter) error

var probes = map[string]probe{
	"idle": idle, "fill": fill, "restart": restart, "backlog": backlog, "drain": drain, "flood": flood, "steady": steady,
}

// spawn has a fresh process do a job, on the store of that name.
func (s Setup) spawn(ctx context.Context, store string, j job) (r reading, err error) {
	j.Dir = filepath.Join(s.Dir, store)
	if s.Profile != "" {
		j.Profile = s.Profile + "-" + store + "-" + j.Probe
	}
	encoded, err := json.Marshal(j)
	if err != nil {
		return r, err
	}
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	var complaint bytes.Buffer
	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), jobVariable+"="+string(encoded), "GOGC=", "GOMEMLIMIT=", "GODEBUG=")
	child.Stderr = &complaint
	answer, err := child.Output()
	if err != nil {
		return r, fmt.Errorf("%s: %w: %s", j.Probe, err, bytes.TrimSpace(complaint.Bytes()))
	}
	err = json.Unmarshal(answer, &r)
	return r, err
}

// ServeChild does the job and exits if this process is a row's child, and
// otherwise returns. A program that measures rows calls it first.
func ServeChild() {
	encoded := os.Getenv(jobVariable)
	if encoded == "" {
		return
	}
	if err := serve(encoded); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(encoded string) error {
	var j job
	if err := json.Unmarshal([]byte(encoded), &j); err != nil {
		return err
	}
	work, known := probes[j.Probe]
	if !known {
		return fmt.Errorf("no probe is called %q", j.Probe)
	}
	m, err := newMeter(os.Getpid())
	if err != nil {
		return err
	}
	err = profile.During(j.Profile, func() error {
		return errors.Join(work(context.Background(), j, m), m.finish())
	})
	if m.pipeline != nil {
		err = errors.Join(err, m.pipeline.Close()) // only now, so that the heap profile has it
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(m.reading)
}

// open opens the job's pipeline, which the child closes, and starts the meter.
func (m *meter) open(ctx context.Context, j job, c config.Config, handle queue.Handler) (q *queue.Pipeline, err error) {
	m.pipeline, err = queue.OpenPipeline(ctx, j.Dir, c, handle)
	if err != nil {
		return nil, err
	}
	return m.pipeline, m.begin()
}
