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

// A slowHost answers by the turn's conversation. It rejects some turns, puts some off and
// fails some, and answers neither about "flying" nor any question.
type slowHost struct{ rejectedOnce atomic.Bool }

func (h *slowHost) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	failure := event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(0))}
	switch turn.Conversation {
	case recovers.ID:
		if turn.Attempt == 1 {
			return failure, nil
		}
	case failing.ID:
		if turn.Attempt < 3 {
			return failure, nil
		}
		return event.Answer{}, errors.New("out of order") // Its backoff outlasts the story's last dispatch.
	case redriven.ID:
		if !h.rejectedOnce.Swap(true) {
			return event.Answer{Status: event.StatusRejected, Detail: "not yet"}, nil
		}
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(300_000))}, nil
	case "rejected":
		return event.Answer{Status: event.StatusRejected, Detail: "not today"}, nil
	case "retrying":
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(300_000))}, nil
	case "flying":
		<-ctx.Done()
	}
	return event.Answer{Status: event.StatusAccepted}, ctx.Err()
}

func (*slowHost) Classify(ctx context.Context, _ event.Event, _ uint32) (event.Class, error) {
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
	p := f.open(t, disk, pipeline.Options{Host: new(slowHost), Timer: pipeline.Timer{Disabled: true}, KeepText: new(time.Hour)})
	playPrologue(t, p)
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
	if tables := tablesWithRows(t, store); len(tables) != format2Tables {
		t.Errorf("the story must leave rows in each of the log's %d tables, and has them at the positions %v", format2Tables, tables)
	}
	must(t, errors.Join(store.Commit(t.Context(), storage.Batch{}), store.Close()))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(read(t, killed))
	must(t, errors.Join(err, w.Close(), os.WriteFile(f.path("store.db.gz"), packed.Bytes(), 0o600)))
}

// format2Tables is the length of the list of tables in the engine's deciders.go.
const format2Tables = 36

// tablesWithRows returns the positions of the tables that have rows in a store's log.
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
