package compat

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

var generate = flag.Bool("generate", false, "write the format 1 store anew, which is wrong once a release has that format")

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
func writeStore(t *testing.T) {
	live, killed := filepath.Join(t.TempDir(), "live.db"), filepath.Join(t.TempDir(), "killed.db")
	disk := &faltering{Store: openStore(t, live)}
	p := open(t, disk, pipeline.Options{Host: slowHost{}, Timer: pipeline.Timer{Disabled: true}})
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
	play(opening(), partTime)
	play(middle, partTime)
	abort()
	play(ending, 0)
	abort()
	ingest(t, p, event.Accepted, lastWord)
	verify(t, p, flying, "host ingested")
	for _, suffix := range []string{"", "-wal"} {
		must(t, os.WriteFile(killed+suffix, read(t, live+suffix), 0o600))
	}

	// Opening and closing the backend alone moves its log into the one file.
	must(t, openStore(t, killed).Close())
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(read(t, killed))
	must(t, errors.Join(err, w.Close(), os.WriteFile(folder+"store.db.gz", packed.Bytes(), 0o600)))
}
