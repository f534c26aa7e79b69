package compat

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// A mortal store is closed at one of its commits, as the end of its process would.
type mortal struct {
	*memory.Store
	commitsLeft atomic.Int64
	applied     bool // the last commit reaches the disk
}

func (m *mortal) Commit(ctx context.Context, batch storage.Batch) error {
	if m.commitsLeft.Add(-1) != 0 {
		return m.Store.Commit(ctx, batch)
	}
	if m.applied {
		_ = m.Store.Commit(ctx, batch) // Nobody is left to learn the result.
	}
	return errors.Join(storage.ErrClosed, m.Close())
}

// The first commit raises the format, and later ones put records of format 2 beside
// those of format 1. A kill before or after any of them must change nothing that the
// agent gets.
func TestAKillAtAnyPointOfTheUpgradeLosesNothing(t *testing.T) {
	t.Parallel()
	records := recordsOf(t, openStore(t, format1.unpack(t)))
	var want map[string]bool
	var commits int64
	synctest.Test(t, func(t *testing.T) { want, commits = upgrade(t, records, 0, false) })
	if len(want) != 14 || commits < 5 {
		t.Fatalf("with no kill, %d commits deliver %d events", commits, len(want))
	}
	for nth := int64(1); nth <= commits; nth++ {
		for _, applied := range []bool{false, true} {
			t.Run(fmt.Sprint("commit ", nth, " applied ", applied), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					if got, _ := upgrade(t, records, nth, applied); !maps.Equal(got, want) {
						t.Errorf("the agent got %v; want %v", got, want)
					}
				})
			})
		}
	}
}

// upgrade drains a format 1 store with an instance that is killed at its nth commit, if
// nth is not zero, and then with another. It returns the ids that the agent got, and
// how many commits the first instance tried.
func upgrade(t *testing.T, records []storage.Write, nth int64, applied bool) (got map[string]bool, commits int64) {
	time.Sleep(storyTime)
	var mu sync.Mutex
	got = map[string]bool{}
	options := pipeline.Options{Config: format1.config(t), Host: pipeline.HostFunc(func(_ context.Context, turn event.Turn) (event.Answer, error) {
		mu.Lock()
		defer mu.Unlock()
		for _, e := range turn.Events {
			got[e.ID] = true
		}
		return event.Answer{Status: event.StatusAccepted}, nil
	})}
	store := &mortal{Store: holding(t, records), applied: applied}
	store.commitsLeft.Store(nth)
	first, err := pipeline.Open(t.Context(), store, options)
	must(t, err)
	for end := time.Now().Add(30 * time.Minute); time.Now().Before(end) && (nth == 0 || store.commitsLeft.Load() > 0); {
		time.Sleep(time.Second)
	}
	_ = first.Close(t.Context()) // It fails after a kill.
	commits = nth - store.commitsLeft.Load()

	survivor, format := store.Reopen(), 2
	if nth == 1 && !applied {
		format = 1
	}
	health, err := pipeline.Check(t.Context(), survivor)
	if must(t, err); len(health.Problems) > 0 || health.Format != format {
		t.Errorf("check finds %+v; want an intact store of format %d", health, format)
	}
	p := format1.open(t, survivor, options)
	time.Sleep(30 * time.Minute)
	ingest(t, p, event.Duplicate, format1.stored()...)
	stats, err := p.Stats(t.Context())
	if must(t, err); stats.Outcomes.Total() != uint64(len(format1.stored())) || stats.Outcomes.Dead != 1 {
		t.Errorf("the outcomes are %+v; want one for each event, and only the rejected one dead", stats.Outcomes)
	}
	mu.Lock()
	defer mu.Unlock()
	return got, commits
}

func recordsOf(t *testing.T, store storage.Store) (records []storage.Write) {
	must(t, store.Scan(t.Context(), "", func(key string, value []byte) error {
		records = append(records, storage.Write{Key: key, Value: value})
		return nil
	}))
	return records
}

func holding(t *testing.T, records []storage.Write) *memory.Store {
	store := memory.New()
	must(t, store.Commit(t.Context(), storage.Batch{Writes: records}))
	return store
}
