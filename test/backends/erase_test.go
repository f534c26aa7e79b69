package backends

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A request's sender is also its id and its conversation, and is in its text.
var leavingAndStaying = append(requests("leaving", 1), requests("staying", 1)...)

func eraseDeadLetter(t *testing.T, b backend) {
	died := make(chan struct{}, 2)
	p, store := start(t, b.newNamespace(t, "erase-dead"), pipeline.Options{
		KeepText: new(time.Hour),
		Host: pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) {
			return event.Answer{Status: event.StatusRejected}, nil
		}),
		OnOutcome: func(event.Outcome) { died <- struct{}{} },
	})
	_, err := p.Ingest(t.Context(), leavingAndStaying...)
	must(t, err)
	<-died
	<-died
	if erased := erase(t, p, store, event.Erasure{Sender: "leaving-0"}); erased.Dead != 1 {
		t.Errorf("Erase found %+v, want one dead event", erased)
	}
}

// erasePending goes through a standby where there can be one, so that the events and
// the erasure's own request also pass through the store.
func erasePending(t *testing.T, b backend) {
	open := b.newNamespace(t, "erase-pending")
	p, store := start(t, open, pipeline.Options{})
	_, err := p.Stats(t.Context()) // It waits for the namespace to be claimed.
	must(t, err)
	if _, shared := store.(storage.Notifier); shared {
		p, _ = start(t, open, pipeline.Options{})
	}
	_, err = p.Ingest(t.Context(), leavingAndStaying...)
	must(t, err)
	if erased := erase(t, p, store, event.Erasure{Conversation: "leaving-0"}); erased.Pending != 1 {
		t.Errorf("Erase found %+v, want one pending event", erased)
	}
	stats, err := p.Stats(t.Context())
	if must(t, err); stats.Outcomes != (event.OutcomeCounts{Dropped: 1}) || stats.Held.Total() != 1 {
		t.Errorf("the outcomes are %+v and %+v are pending; want one dropped and one pending", stats.Outcomes, stats.Held)
	}
}

// start runs a pipeline on a new handle until the test ends.
func start(t *testing.T, open namespace, options pipeline.Options) (*pipeline.Pipeline, storage.Store) {
	store, err := open()
	must(t, err)
	p, err := pipeline.Open(t.Context(), store, options)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(p.Close(context.Background()), store.Close())) })
	return p, store
}

// erase checks that an erasure takes the one who is leaving out of every record, and nobody else.
func erase(t *testing.T, p *pipeline.Pipeline, store storage.Store, erasure event.Erasure) event.Erased {
	if !holds(t, store, "leaving-0") {
		t.Fatal("the sender cannot be seen in the store even before the erasure")
	}
	erased, err := p.Erase(t.Context(), erasure)
	must(t, err)
	if leaving, staying := holds(t, store, "leaving-0"), holds(t, store, "/do staying-0"); leaving || !staying {
		t.Errorf("the store has the erased sender: %t; it has the other's text: %t", leaving, staying)
	}
	return erased
}

func holds(t *testing.T, store storage.Store, text string) (found bool) {
	must(t, store.Scan(t.Context(), "", func(_ string, value []byte) error {
		found = found || bytes.Contains(value, []byte(text))
		return nil
	}))
	return found
}
