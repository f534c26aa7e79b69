package failover

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// BenchmarkServer measures what a server bears, with no pipeline: commits from
// many namespaces on one client, and the scan with which an owner starts.
func BenchmarkServer(b *testing.B) {
	for _, backend := range deployed {
		if !backend.remote {
			continue
		}
		b.Run(backend.name, func(b *testing.B) {
			url, _ := backend.start(b)
			namespace, release, err := connect(b.Context(), url)
			must(b, err)
			defer func() { must(b, release()) }()
			var opened atomic.Int64
			open := func() (shared, error) { return namespace("n" + strconv.FormatInt(opened.Add(1), 10)) }
			b.Run("lease", func(b *testing.B) { commits(b, open, 0) })
			b.Run("work", func(b *testing.B) { commits(b, open, 3) })
			b.Run("scan", func(b *testing.B) { scan(b, open) })
		})
	}
}

// commits has 32 owners advance their heads, each time with some 1 KiB records.
func commits(b *testing.B, open func() (shared, error), records int) {
	var (
		owners errgroup.Group
		made   atomic.Int64
	)
	for range 32 {
		owners.Go(func() error {
			store, err := open()
			var head []byte
			for n := 0; err == nil && made.Add(1) <= int64(b.N); n++ {
				batch := storage.Batch{Conditions: []storage.Condition{{Key: "head", Value: head}}}
				head = fmt.Appendf(nil, "%0100d", n)
				batch.Writes = append(kibibytes(records), storage.Write{Key: "head", Value: head})
				err = store.Commit(b.Context(), batch)
			}
			return err
		})
	}
	must(b, owners.Wait())
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "commits/s")
}

func scan(b *testing.B, open func() (shared, error)) {
	store, err := open()
	must(b, err)
	must(b, store.Commit(b.Context(), storage.Batch{Writes: kibibytes(900)}))
	visited := 0
	for b.Loop() {
		must(b, store.Scan(b.Context(), "state/", func(string, []byte) error { visited++; return nil }))
	}
	b.ReportMetric(float64(visited)/b.Elapsed().Seconds(), "records/s")
}

func kibibytes(n int) []storage.Write {
	writes := make([]storage.Write, n)
	for i := range writes {
		writes[i] = storage.Write{Key: "state/" + strconv.Itoa(i), Value: make([]byte, 1<<10)}
	}
	return writes
}
