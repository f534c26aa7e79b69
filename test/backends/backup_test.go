package backends

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A backup is a file, and the events that had been accepted before it was begun.
type backup struct {
	from   string
	file   []byte
	events []event.Event
}

// backUpAndRestore has each backend be the source of one backup, and then the target of all.
// The host's storage is only a target, since it takes no snapshots.
func backUpAndRestore(t *testing.T, all []backend) {
	var backups []backup
	for _, b := range all {
		if !strings.HasPrefix(b.name, "host") {
			backups = append(backups, backUpUnderLoad(t, b.name, b.newNamespace(t, "source")))
		}
	}
	onEach(t, all, "backups taken under load restore", func(t *testing.T, to backend) {
		for _, b := range backups {
			t.Run("from "+b.from, func(t *testing.T) { b.restore(t, to.newNamespace(t, b.from)) })
		}
	})
}

// backUpUnderLoad takes a backup while two callers ingest without a pause, and the
// agent accepts every turn.
func backUpUnderLoad(t *testing.T, name string, open namespace) backup {
	store, err := open()
	must(t, err)
	p, err := pipeline.Open(t.Context(), store, pipeline.Options{Host: pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) {
		return event.Answer{Status: event.StatusAccepted}, nil
	})})
	must(t, err)
	defer func() { must(t, errors.Join(p.Close(t.Context()), store.Close())) }()

	var (
		mu       sync.Mutex
		accepted []event.Event
		callers  sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	warm, warmed := context.WithCancel(ctx)
	defer warmed()
	defer callers.Wait()
	defer stop()
	for caller := range 2 {
		callers.Go(func() {
			defer warmed()
			for round := 0; ctx.Err() == nil; round++ {
				events := requests(fmt.Sprint(caller, "-", round), 20)
				if _, err := p.Ingest(t.Context(), events...); err != nil {
					t.Errorf("Ingest during a backup: %v", err)
					return
				}
				mu.Lock()
				if accepted = append(accepted, events...); len(accepted) >= 400 {
					warmed()
				}
				mu.Unlock()
			}
		})
	}
	<-warm.Done()

	reader, err := open()
	if errors.Is(err, storage.ErrLocked) { // This backend allows only one handle.
		reader = store
	} else {
		must(t, err)
		defer reader.Close()
	}
	mu.Lock()
	before := slices.Clone(accepted)
	mu.Unlock()
	var file bytes.Buffer
	_, err = pipeline.Backup(t.Context(), reader, &file)
	must(t, err)
	return backup{name, file.Bytes(), before}
}

// requests returns commands, which need no debounce, each in a conversation of its own.
func requests(prefix string, n int) []event.Event {
	events := make([]event.Event, n)
	for i := range events {
		id := fmt.Sprint(prefix, "-", i)
		events[i] = event.Event{
			ID: id, Source: "channel:chat", Conversation: id, Sender: event.Sender{ID: id},
			Kind: event.KindMention, Text: "/do " + id, ReceivedAtMS: 1,
		}
	}
	return events
}

func (b backup) restore(t *testing.T, open namespace) {
	store, err := open()
	must(t, err)
	defer store.Close()
	accepted, err := pipeline.Restore(t.Context(), bytes.NewReader(b.file), store)
	must(t, err)
	// Check reads every pending event's text, and counts each event once.
	health, err := pipeline.Check(t.Context(), store)
	if must(t, err); len(health.Problems) > 0 || health.Pending+health.Settled != accepted {
		t.Errorf("a backup of %d events restores as %+v", accepted, health)
	}
	p, err := pipeline.Open(t.Context(), store, pipeline.Options{})
	must(t, err)
	defer p.Close(t.Context())
	results, err := p.Ingest(t.Context(), b.events...)
	must(t, err)
	for _, r := range results {
		if r.Disposition != event.Duplicate {
			t.Fatalf("%s was accepted before the backup, and is %s after the restore", r.Event.ID, r.Disposition)
		}
	}
}
