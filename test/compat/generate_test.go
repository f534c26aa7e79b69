package compat

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

var generate = flag.Bool("generate", false, "write the format 2 store anew, which is wrong once a release has that format")

// generating is never true of a format that has been released.
func (f fixture) generating() bool { return *generate && f.format == 2 }

// A slowHost rejects one turn, puts one off, and answers neither about another
// nor any question.
type slowHost struct{}

func (slowHost) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	switch turn.Conversation {
	case "rejected":
		return event.Answer{Status: event.StatusRejected, Detail: "not today"}, nil
	case "retrying":
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(300_000))}, nil
	case "flying":
		<-ctx.Done()
	}
	return event.Answer{Status: event.StatusAccepted}, ctx.Err()
}

func (slowHost) Classify(ctx context.Context, _ event.Event, _ uint32) (event.Class, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

// A faltering store fails its next commit when told to.
type faltering struct {
	*sqlite.Store
	next atomic.Bool
}

func (f *faltering) Commit(ctx context.Context, batch storage.Batch) error {
	if f.next.Swap(false) {
		return errors.New("faltering")
	}
	return f.Store.Commit(ctx, batch)
}

// writeStore plays the story, and keeps the files as a kill would leave them.
func (f fixture) writeStore(t *testing.T) {
	live, killed := filepath.Join(t.TempDir(), "live.db"), filepath.Join(t.TempDir(), "killed.db")
	disk := &faltering{Store: openStore(t, live)}
	p := f.open(t, disk, pipeline.Options{Host: slowHost{}, Timer: pipeline.Timer{Disabled: true}})
	_, err := p.AddSilence(t.Context(), silence)
	must(t, err)
	play := func(part []role, then time.Duration) {
		ingest(t, p, event.Accepted, part...)
		go p.Drain(t.Context()) //nolint:errcheck // It may be aborted.
		time.Sleep(then)
		synctest.Wait()
	}
	// Only a failure ends a Drain that waits for the host.
	abort := func() {
		disk.next.Store(true)
		if _, err := p.Ingest(t.Context(), lastWord.Event); err == nil {
			t.Fatal("the commit did not fail")
		}
	}
	play(f.opening, partTime)
	_, err = p.Feedback(t.Context(), event.Feedback{Event: labelled.Ref(), Important: true})
	must(t, err)
	play(middle, partTime)
	abort()
	play(ending, 0)
	abort()
	ingest(t, p, event.Accepted, lastWord)
	verify(t, p, flying, "host ingested")
	for _, suffix := range []string{"", "-wal"} {
		must(t, os.WriteFile(killed+suffix, read(t, live+suffix), 0o600))
	}

	// After a commit, even an empty one, closing the backend moves its log into the one file.
	store := openStore(t, killed)
	t.Logf("these tables of the log have rows, by position: %v", tablesWithRows(t, store))
	must(t, errors.Join(store.Commit(t.Context(), storage.Batch{}), store.Close()))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(read(t, killed))
	must(t, errors.Join(err, w.Close(), os.WriteFile(f.path("store.db.gz"), packed.Bytes(), 0o600)))
}

// tablesWithRows shows whoever extends the story whether a new table has a part in it.
// A segment is a header and then rows, each an entry whose first byte is its table.
func tablesWithRows(t *testing.T, store storage.Store) []int {
	const checksumBytes = 4
	tables := map[int]bool{}
	must(t, store.Scan(t.Context(), "state/", func(_ string, segment []byte) error {
		for header := true; len(segment) > 0; header = false {
			length, n := binary.Uvarint(segment)
			if !header {
				tables[int(segment[n])] = true
			}
			segment = segment[n+int(length)+checksumBytes:]
		}
		return nil
	}))
	return slices.Sorted(maps.Keys(tables))
}
