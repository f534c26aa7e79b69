package hub_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

type ingesterFunc func([]event.Event) ([]event.IngestResult, error)

func (f ingesterFunc) Ingest(_ context.Context, events ...event.Event) ([]event.IngestResult, error) {
	return f(events)
}

// forward does as the command line does, through a pipeline without a host.
func (f *fixture) forward(store storage.Store, s hub.Selection) hub.Forwarded {
	f.t.Helper()
	p, err := pipeline.Open(f.t.Context(), store, pipeline.Options{})
	must(f.t, err)
	sent, err := f.Forward(f.t.Context(), s, p)
	must(f.t, errors.Join(err, p.Close(f.t.Context())))
	return sent
}

// deliver runs an agent during meanwhile and for some hours of a fake clock
// after it, and counts what it gets by kind and lane.
func deliver(t *testing.T, store storage.Store, meanwhile func(*pipeline.Pipeline)) map[string]int {
	var mu sync.Mutex
	got := map[string]int{}
	p, err := pipeline.Open(t.Context(), store, pipeline.Options{
		Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			mu.Lock()
			defer mu.Unlock()
			for _, e := range turn.Events {
				var raw struct{ Kind string }
				if err := json.Unmarshal(e.Raw, &raw); err != nil {
					t.Error(err)
				}
				got[raw.Kind+" "+string(turn.Lane)]++
			}
			return event.Answer{Status: event.StatusAccepted}, nil
		}),
	})
	must(t, err)
	meanwhile(p)
	time.Sleep(2 * time.Hour)
	must(t, p.Close(t.Context()))
	return got
}

func TestForwardedNoticesReachTheirLanes(t *testing.T) {
	for _, tt := range []struct {
		name string
		tell func(*fixture, storage.Store)
		want map[string]int
	}{
		{"a storm of like blocks", func(f *fixture, store storage.Store) {
			f.dispatch("r", numbered(1100, "block t%d waits for the same thing")...)
			f.forward(store, hub.Selection{})
		}, map[string]int{"alert interactive": 1100, "summary background": 1}},

		{"many like runs", func(f *fixture, store storage.Store) {
			for _, run := range numbered(150, "urgent-outage-%d") {
				f.dispatch(run, "done a", "fail b")
			}
			f.forward(store, hub.Selection{})
		}, map[string]int{"summary background": 150}},

		{"one run, told often", func(f *fixture, store storage.Store) {
			for i := range 35 {
				f.dispatch("r", fmt.Sprint("done t", i))
				f.forward(store, hub.Selection{})
			}
		}, map[string]int{"summary background": 35}},

		{"every policy, twice over", func(f *fixture, store storage.Store) {
			f.dispatch("r", append(numbered(40, "start t%d"), "fail a error", "block b /stop "+strings.Repeat("x", 600<<10), "run_end failed")...)
			for _, policy := range []string{"default", "quiet", "burst", "default"} {
				f.forward(store, hub.Selection{Policy: policy, All: true})
			}
		}, map[string]int{"alert interactive": 2, "event background": 41, "summary background": 1}},
	} {
		for _, away := range []time.Duration{0, 24 * time.Hour} {
			t.Run(fmt.Sprint(tt.name, " after ", away), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					store, err := backends.Open(t.Context(), "memory:")
					must(t, err)
					defer store.Close()
					tt.tell(newFixture(t), store)
					time.Sleep(away)
					if got := deliver(t, store, func(*pipeline.Pipeline) {}); !maps.Equal(got, tt.want) {
						t.Errorf("got %v, want %v", got, tt.want)
					}
				})
			})
		}
	}
}

func TestLikeNoticesDoNotHabituate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, err := backends.Open(t.Context(), "memory:")
		must(t, err)
		defer store.Close()
		f := newFixture(t)
		got := deliver(t, store, func(p *pipeline.Pipeline) {
			for _, run := range numbered(8, "run-%d") {
				f.dispatch(run, "block a no key")
				_, err := f.Forward(t.Context(), hub.Selection{}, p)
				must(t, err)
				time.Sleep(time.Minute)
			}
		})
		if want := map[string]int{"alert interactive": 8, "summary background": 8}; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestWhatIsNotStoredIsNotTold(t *testing.T) {
	f := newFixture(t)
	f.dispatch("r", "done a")
	for name, to := range map[string]ingesterFunc{
		"an error":   func([]event.Event) ([]event.IngestResult, error) { return nil, pipeline.ErrBacklogFull },
		"no results": func([]event.Event) ([]event.IngestResult, error) { return nil, nil },
		"dropped": func([]event.Event) ([]event.IngestResult, error) {
			return []event.IngestResult{{Disposition: event.Dropped}}, nil
		},
	} {
		if _, err := f.Forward(t.Context(), hub.Selection{}, to); err == nil {
			t.Errorf("%s passed for success", name)
		}
	}
	f.expect(hub.Selection{}, "0 blocked.")
}
