package hub_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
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

// deliver runs an agent for some hours of a fake clock. It counts the notices that the
// agent gets by kind, and notes the kinds that come in the interactive lane.
func deliver(t *testing.T, store storage.Store) (map[string]int, map[string]bool) {
	var mu sync.Mutex
	counts, interactive := map[string]int{}, map[string]bool{}
	p, err := pipeline.Open(t.Context(), store, pipeline.Options{
		Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			mu.Lock()
			defer mu.Unlock()
			for _, e := range turn.Events {
				var raw struct{ Kind string }
				if err := json.Unmarshal(e.Raw, &raw); err != nil {
					t.Error(err)
				}
				if !slices.Contains([]string{"hub:alerts", "hub:events", "hub:summaries"}, e.Source) {
					t.Errorf("a notice has the source %s", e.Source)
				}
				counts[raw.Kind]++
				interactive[raw.Kind] = interactive[raw.Kind] || turn.Lane == event.LaneInteractive
			}
			return event.Answer{Status: event.StatusAccepted}, nil
		}),
	})
	must(t, err)
	time.Sleep(2 * time.Hour)
	must(t, p.Close(t.Context()))
	return counts, interactive
}

func TestEveryForwardedNoticeReachesTheAgentOnce(t *testing.T) {
	for _, tt := range []struct {
		name string
		tell func(*fixture, storage.Store)
		want map[string]int
	}{
		{"a storm of like blocks", func(f *fixture, store storage.Store) {
			f.dispatch("r", numbered(300, "block t%d waits for the same thing")...)
			f.forward(store, hub.Selection{})
		}, map[string]int{"alert": 300, "summary": 1}},

		{"many like runs", func(f *fixture, store storage.Store) {
			for _, run := range numbered(50, "run-%d") {
				f.dispatch(run, "done a", "fail b")
			}
			f.forward(store, hub.Selection{})
		}, map[string]int{"summary": 50}},

		{"one run, told often", func(f *fixture, store storage.Store) {
			for i := range 35 {
				f.dispatch("r", fmt.Sprint("done t", i))
				f.forward(store, hub.Selection{})
			}
		}, map[string]int{"summary": 35}},

		{"every policy, twice over", func(f *fixture, store storage.Store) {
			f.dispatch("r", append(numbered(40, "start t%d"), "fail a error", "block b /stop "+strings.Repeat("x", 600<<10), "run_end failed")...)
			f.forward(store, hub.Selection{})
			f.dispatch("r", "start b")
			for _, policy := range []string{"default", "quiet", "burst", "default"} {
				f.forward(store, hub.Selection{Policy: policy, All: true})
			}
		}, map[string]int{"alert": 2, "resolved": 1, "event": 42, "summary": 2}},
	} {
		for _, away := range []time.Duration{0, 24 * time.Hour} {
			t.Run(fmt.Sprint(tt.name, " after ", away), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					store, err := backends.Open(t.Context(), "memory:")
					must(t, err)
					defer store.Close()
					tt.tell(newFixture(t), store)
					time.Sleep(away)
					got, interactive := deliver(t, store)
					if !maps.Equal(got, tt.want) || interactive["alert"] != (got["alert"] > 0) || interactive["summary"] {
						t.Errorf("got %v, with %v interactive; want %v", got, interactive, tt.want)
					}
				})
			})
		}
	}
}

func TestForwardedEventsSayWhatIsSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		var got []string
		record := ingesterFunc(func(events []event.Event) (results []event.IngestResult, _ error) {
			for _, e := range events {
				if e.ReceivedAtMS != uint64(time.Now().UnixMilli()) {
					t.Errorf("%q is dated %d", e.Text, e.ReceivedAtMS)
				}
				got = append(got, fmt.Sprint(e.Source, " ", e.Severity, " ", e.Alert, " ", e.Text))
				results = append(results, event.IngestResult{Disposition: event.Accepted})
			}
			return results, nil
		})
		for _, step := range [][2]string{{"block a no key", "default"}, {"done a", "default"}, {"fail b", "quiet"}} {
			f.dispatch("r", step[0])
			_, err := f.Forward(t.Context(), hub.Selection{Policy: step[1]}, record)
			must(t, err)
		}
		want := []string{
			"hub:alerts critical &{r/dispatcher/a firing} CRITICAL 2026-01-01T00:00:01+00:00 r/dispatcher: task a blocked: no key",
			"hub:summaries warning <nil> Run r did not complete: 1 task, 1 blocked.",
			"hub:alerts info &{r/dispatcher/a resolved} INFO 2026-01-01T00:00:02+00:00 r/dispatcher: the block on task a is resolved; it is now completed",
			"hub:summaries info <nil> Run r completed: 1 task, 1 completed.",
			"hub:events warning <nil> WARNING 2026-01-01T00:00:03+00:00 r/dispatcher: task b failed: fail",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got\n%s", strings.Join(got, "\n"))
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
