package owner_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// A lockless store is shared but has no locks, as on a server.
type lockless struct {
	storage.Store
	storage.Notifier
}

func TestHasOwner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store := t.Context(), memory.New()
		expect := func(when string, s storage.Store, want bool, within time.Duration) {
			t.Helper()
			start := time.Now()
			if got, err := pipeline.HasOwner(ctx, s); got != want || err != nil || time.Since(start) > within {
				t.Errorf("%s: HasOwner = %v, %v after %v", when, got, err, time.Since(start))
			}
		}
		expect("before the first start", store, false, 0)

		theirs := store.Reopen()
		p, err := pipeline.Open(ctx, theirs, pipeline.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close(ctx)
		synctest.Wait()
		expect("while it runs", store, true, time.Second)

		theirs.Close() // as if its process had died
		expect("after a crash", store, false, 0)
		expect("after a crash, without locks", lockless{store, store}, false, 7*time.Second)
	})
}
