package compat

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

const folder = "testdata/format1/"

func TestFormat1(t *testing.T) {
	if *generate {
		synctest.Test(t, writeStore)
	}
	t.Run("opens whole", func(t *testing.T) { synctest.Test(t, opensWhole) })
	t.Run("drains", func(t *testing.T) { synctest.Test(t, drains) })
}

func storedRoles() []role { return slices.Concat(opening(), middle, ending, []role{lastWord}) }

func opensWhole(t *testing.T) {
	store := openStore(t, unpack(t))
	p := open(t, store, pipeline.Options{})
	synctest.Wait()
	health, err := pipeline.Check(t.Context(), store)
	if must(t, err); len(health.Problems) > 0 {
		t.Errorf("check finds %q", health.Problems)
	}
	var found struct {
		Stats    event.Stats                  `json:"stats"`
		Silences []event.Silence              `json:"silences"`
		Dead     event.DeadLetter             `json:"dead"`
		Events   map[string]event.Explanation `json:"events"`
	}
	found.Events = map[string]event.Explanation{}
	for _, r := range storedRoles() {
		if x := verify(t, p, r, r.stored); !strings.HasPrefix(r.ID, "filler") || r.ID == "filler0" || r.ID == "filler299" {
			found.Events[r.ID] = x
		}
	}
	found.Stats, err = p.Stats(t.Context())
	must(t, err)
	// The first release left the work that is held before the lanes out of delayed.
	for queue, held := range map[int]uint64{0: 6, 2: 1, 3: 3, 4: 1} {
		found.Stats.Queues[queue].Delayed -= held
	}
	found.Silences, err = p.Silences(t.Context())
	must(t, err)
	found.Dead, err = p.DeadLetter(t.Context(), found.Events["rejected"].DeadLetter)
	must(t, err)
	recorded(t, "stored.json", found)
}

func drains(t *testing.T) {
	var mu sync.Mutex
	turns := map[string]event.Turn{}
	p := open(t, openStore(t, unpack(t)), pipeline.Options{Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
		mu.Lock()
		defer mu.Unlock()
		if _, again := turns[turn.ID]; again {
			t.Errorf("%s came twice", turn.ID)
		}
		turns[turn.ID] = turn
		return event.Answer{Status: event.StatusAccepted}, nil
	})})
	ingest(t, p, event.Duplicate, storedRoles()...)
	ingest(t, p, event.Accepted, sequel...)
	_, err := p.RedriveAll(t.Context())
	must(t, err)
	time.Sleep(30 * time.Minute)

	for _, r := range slices.Concat(storedRoles(), sequel) {
		verify(t, p, r, r.finally)
	}
	mu.Lock()
	defer mu.Unlock()
	recorded(t, "turns.json", map[string]any{"count": len(turns), "turns": turns})
}

// unpack returns the path of a copy of the store, at the time when its story ends.
func unpack(t *testing.T) string {
	r, err := gzip.NewReader(bytes.NewReader(read(t, folder+"store.db.gz")))
	must(t, err)
	file, err := io.ReadAll(r)
	must(t, err)
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path, file, 0o600))
	time.Sleep(storyTime)
	return path
}

func openStore(t *testing.T, path string) *sqlite.Store {
	store, err := sqlite.Open(t.Context(), "sqlite:"+path)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func open(t *testing.T, store storage.Store, options pipeline.Options) *pipeline.Pipeline {
	cfg, err := config.Load(config.Files{Pipeline: folder + "pipeline.json", Queues: folder + "queues.json", Attention: folder + "attention.json"})
	must(t, err)
	options.Config = &cfg
	p, err := pipeline.Open(t.Context(), store, options)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close(t.Context())) })
	return p
}

func ingest(t *testing.T, p *pipeline.Pipeline, want event.Disposition, roles ...role) {
	t.Helper()
	var events []event.Event
	for _, r := range roles {
		events = append(events, r.Event)
	}
	results, err := p.Ingest(t.Context(), events...)
	must(t, err)
	for _, r := range results {
		if r.Disposition != want {
			t.Errorf("%s is %s; want %s", r.Event.ID, r.Disposition, want)
		}
	}
}

// verify checks an event against what the story says of it.
func verify(t *testing.T, p *pipeline.Pipeline, r role, want string) event.Explanation {
	t.Helper()
	x, err := p.Explain(t.Context(), r.Ref())
	if must(t, err); x.Outcome == nil {
		t.Fatalf("%s is unknown", r.ID)
	}
	where, why := string(x.Outcome.Disposition), fmt.Sprint(x.Outcome.Reason, x.Outcome.Deferred, x.Outcome.Rules)
	if x.Waiting != nil {
		where = string(x.Waiting.Place)
	}
	if x.Outcome.Repeats > 0 {
		why += " repeats"
	}
	if wantWhere, wantWhy, _ := strings.Cut(want, " "); where != wantWhere || !strings.Contains(why, wantWhy) {
		t.Errorf("%s is %s %s; want %s", r.ID, where, why, want)
	}
	x.Why = "" // Its wording may change.
	return x
}

// recorded compares got with what the release that wrote the store made of it.
func recorded(t *testing.T, name string, got any) {
	t.Helper()
	data, err := json.MarshalIndent(got, "", " ")
	if must(t, err); *generate {
		must(t, os.WriteFile(folder+name, append(data, '\n'), 0o600))
	}
	covers(t, data, read(t, folder+name), func(string, any, any) bool { return false })
}
