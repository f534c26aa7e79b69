package storagetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// snapshot returns the records that a snapshot adds up to.
func (f *fixture) snapshot(s storage.Store) records {
	f.Helper()
	got := records{}
	f.is("Snapshot", as[storage.Snapshotter](f, s).Snapshot(f.Context(), "head", func(key string, value []byte) error {
		got[key] = value
		return nil
	}), nil)
	maps.DeleteFunc(got, func(_ string, value []byte) bool { return value == nil })
	return got
}

func snapshots(f *fixture) {
	f.require(len(f.snapshot(f.store)) == 0, "an empty namespace has records")
	f.write(f.store, put("a", "1"), put("b/c", "2"), put("d", "3"))
	f.write(f.store, remove("d"))
	if !f.OneNamespace {
		f.write(f.open("b"), put("other", "4"))
	}
	got := f.snapshot(f.store)
	f.require(len(got) == 2 && string(got["a"]) == "1" && string(got["b/c"]) == "2", "the snapshot is %q", got)

	s, stop := as[storage.Snapshotter](f, f.store), errors.New("stop")
	f.is("a visit's error", s.Snapshot(f.Context(), "head", func(string, []byte) error { return stop }), stop)
	f.is("Close", f.store.Close(), nil)
	f.is("Snapshot after Close", s.Snapshot(f.Context(), "head", func(string, []byte) error { return nil }), storage.ErrClosed)
}

// churn is the nth commit of a writer that rewrites records in turn, and keeps a
// short queue of others by adding one and deleting one.
func churn(n int) []storage.Write {
	value := strconv.Itoa(n)
	return []storage.Write{put(fmt.Sprint("slot/", n*7%50), value), put(fmt.Sprint("queue/", n+20), value), remove(fmt.Sprint("queue/", n))}
}

func snapshotsUnderLoad(f *fixture) {
	reader, want := f.rival(), records{}
	as[storage.Snapshotter](f, reader)
	for i := range 1200 { // more than one page, between the records that change
		want[fmt.Sprint("rest/", i)] = noise(byte(i), 100)
	}
	f.fill(f.store, want)
	f.write(f.store, put("head", "0"))

	var committed atomic.Int64
	var writer sync.WaitGroup
	ctx, stop := context.WithCancel(f.Context())
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for n := 1; ctx.Err() == nil; n++ {
			if err := f.store.Commit(f.Context(), replace("head", strconv.Itoa(n-1), strconv.Itoa(n), churn(n)...)); err != nil {
				f.Errorf("commit %d: %v", n, err)
				return
			}
			committed.Store(int64(n))
		}
	})
	for applied, rounds := 0, 0; (rounds < 3 || applied < 30) && !f.Failed(); rounds++ {
		before := int(committed.Load())
		got := f.snapshot(reader)
		n, _ := strconv.Atoi(string(got["head"]))
		f.require(n >= before, "the snapshot has commit %d, but %d came before it", n, before)
		for ; applied < n; applied++ {
			for _, w := range churn(applied + 1) {
				want[w.Key] = w.Value
			}
		}
		want["head"] = got["head"]
		maps.DeleteFunc(want, func(_ string, value []byte) bool { return value == nil })
		for key := range want {
			f.require(string(got[key]) == string(want[key]), "after commit %d, %s = %.20q, want %.20q", n, key, got[key], want[key])
		}
		f.require(len(got) == len(want), "after commit %d the snapshot has %d records, want %d", n, len(got), len(want))
	}
}
