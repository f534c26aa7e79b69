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

func TestEraseLeavesNoRecordOfASenderOnAnyBackend(t *testing.T) {
	for _, b := range all {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			store, err := b.start(t)(t, "erase")()
			must(t, err)
			died := make(chan struct{}, 2)
			p, err := pipeline.Open(t.Context(), store, pipeline.Options{
				KeepText: new(time.Hour),
				Host: pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) {
					return event.Answer{Status: event.StatusRejected}, nil
				}),
				OnOutcome: func(event.Outcome) { died <- struct{}{} },
			})
			must(t, err)
			defer func() { must(t, errors.Join(p.Close(t.Context()), store.Close())) }()

			// A request's sender is also its id and its conversation, and is in its text.
			events := append(requests("leaving", 1), requests("staying", 1)...)
			_, err = p.Ingest(t.Context(), events...)
			must(t, err)
			<-died
			<-died
			if !holds(t, store, "leaving-0") {
				t.Fatal("the sender cannot be seen in the store even before the erasure")
			}
			_, err = p.Erase(t.Context(), event.Erasure{Sender: "leaving-0"})
			must(t, err)
			if erased, other := holds(t, store, "leaving-0"), holds(t, store, "/do staying-0"); erased || !other {
				t.Errorf("the store has the erased sender: %t; it has the other's text: %t", erased, other)
			}
		})
	}
}

func holds(t *testing.T, store storage.Store, text string) (found bool) {
	must(t, store.Scan(t.Context(), "", func(_ string, value []byte) error {
		found = found || bytes.Contains(value, []byte(text))
		return nil
	}))
	return found
}
