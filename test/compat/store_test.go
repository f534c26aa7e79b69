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

// A fixture is a store that a release wrote, and the story that it holds.
type fixture struct {
	format          int
	prologue        []role // have been through the host before the opening
	opening, sequel []role
	copies          []role // each has a new id, and yet is a duplicate
}

var format1 = fixture{format: 1, opening: opening(), sequel: sequel}

func TestFormat1(t *testing.T) { format1.test(t) }

func TestFormat2(t *testing.T) {
	if format2.generating() {
		synctest.Test(t, format2.writeStore)
	}
	format2.test(t)
}

func (f fixture) test(t *testing.T) {
	for name, test := range map[string]func(*testing.T, storage.Store){"opens whole": f.opensWhole, "drains": f.drains} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(storyTime)
				test(t, openStore(t, f.unpack(t)))
			})
		})
	}
}

func (f fixture) path(name string) string { return fmt.Sprintf("testdata/format%d/%s", f.format, name) }

func (f fixture) stored() []role {
	return slices.Concat(f.prologue, f.opening, middle, ending, []role{lastWord})
}

func (f fixture) opensWhole(t *testing.T, store storage.Store) {
	p := f.open(t, store, pipeline.Options{})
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
		Recent   []event.Page                 `json:"recent"`
	}
	found.Events = map[string]event.Explanation{}
	for _, r := range f.stored() {
		if x := verify(t, p, r, r.stored); !strings.HasPrefix(r.ID, "filler") || r.ID == "filler0" || r.ID == "filler299" {
			found.Events[r.ID] = x
		}
	}
	found.Stats, err = p.Stats(t.Context())
	must(t, err)
	if f.format == 1 { // The first release left the work that is held before the lanes out of delayed.
		for queue, held := range map[int]uint64{0: 6, 2: 1, 3: 3, 4: 1} {
			found.Stats.Queues[queue].Delayed -= held
		}
	}
	found.Silences, err = p.Silences(t.Context())
	must(t, err)
	found.Dead, err = p.DeadLetter(t.Context(), found.Events["rejected"].DeadLetter)
	must(t, err)
	for _, search := range []string{"filler299", "filler0"} { // from the open block, and from a full one
		page, err := p.ListEvents(t.Context(), event.Query{Search: search})
		must(t, err)
		for i := range page.Events {
			page.Events[i].Why = "" // Its wording may change.
		}
		found.Recent = append(found.Recent, page)
	}
	f.recorded(t, "stored.json", found)
}

func (f fixture) drains(t *testing.T, store storage.Store) {
	var mu sync.Mutex
	turns := map[string]event.Turn{}
	p := f.open(t, store, pipeline.Options{Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
		mu.Lock()
		defer mu.Unlock()
		if _, again := turns[turn.ID]; again {
			t.Errorf("%s came twice", turn.ID)
		}
		turn.Summary = "" // Its wording may change.
		turns[turn.ID] = turn
		return event.Answer{Status: event.StatusAccepted}, nil
	})})
	ingest(t, p, event.Duplicate, slices.Concat(f.stored(), f.copies)...)
	ingest(t, p, event.Accepted, f.sequel...)
	_, err := p.RedriveAll(t.Context())
	must(t, err)
	time.Sleep(30 * time.Minute)

	for _, r := range slices.Concat(f.stored(), f.sequel) {
		verify(t, p, r, r.finally)
	}
	mu.Lock()
	defer mu.Unlock()
	f.recorded(t, "turns.json", map[string]any{"count": len(turns), "turns": turns})
}

// unpack returns the path of a copy of the store.
func (f fixture) unpack(t *testing.T) string {
	r, err := gzip.NewReader(bytes.NewReader(read(t, f.path("store.db.gz"))))
	must(t, err)
	file, err := io.ReadAll(r)
	must(t, err)
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path, file, 0o600))
	return path
}

func openStore(t *testing.T, path string) *sqlite.Store {
	store, err := sqlite.Open(t.Context(), "sqlite:"+path)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func (f fixture) config(t *testing.T) *config.Config {
	cfg, err := config.Load(config.Files{Pipeline: f.path("pipeline.json"), Queues: f.path("queues.json"), Attention: f.path("attention.json")})
	must(t, err)
	return &cfg
}

func (f fixture) open(t *testing.T, store storage.Store, options pipeline.Options) *pipeline.Pipeline {
	options.Config = f.config(t)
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
	if wantWhere, wantWhy, _ := strings.Cut(want, " "); want != "" && (where != wantWhere || !strings.Contains(why, wantWhy)) {
		t.Errorf("%s is %s %s; want %s", r.ID, where, why, want)
	}
	x.Why = "" // Its wording may change.
	return x
}

// recorded compares got with what the release that wrote the store made of it.
func (f fixture) recorded(t *testing.T, name string, got any) {
	t.Helper()
	data, err := json.MarshalIndent(got, "", " ")
	if must(t, err); f.generating() {
		must(t, os.WriteFile(f.path(name), append(data, '\n'), 0o600))
	}
	covers(t, data, read(t, f.path(name)), func(string, any, any) bool { return false })
}
