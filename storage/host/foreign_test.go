package host_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

func TestCallReachesTheHostsQueues(t *testing.T) {
	r := newRig(t, hoststore.Options{})
	r.DeclareQueue("q", 5)
	r.Enqueue("q", hoststore.Message{Payload: "{}"})
	s, request := r.open(), map[string]string{"queue": "q"}
	var depth struct{ Ready int }
	r.is(s.Call(t.Context(), "Queues", "Stats", request, &depth), nil)
	if depth.Ready != 1 {
		t.Errorf("%d messages are ready; want 1", depth.Ready)
	}
	r.is(s.Close(), nil)
	r.is(s.Call(t.Context(), "Queues", "Stats", request, &depth), storage.ErrClosed)
}

func TestDeleteTakesOnlyTheVersionThatWasRead(t *testing.T) {
	for _, options := range []hoststore.Options{{}, {NoAtomicBatch: true}} {
		r := newRig(t, options)
		s := r.open()
		database, err := s.Bind(t.Context())
		r.is(err, nil)
		r.Put("teq.digest", "digest", `{"theirs":1}`)
		r.Put("teq.digest", "digest", `{"theirs":1}`)
		doc := func(database string, version uint64) host.Document {
			return host.Document{Database: database, Collection: "teq.digest", ID: "digest", Version: version}
		}
		r.is(s.Delete(t.Context(), doc(database, 1)), storage.ErrConflict)
		r.is(s.Delete(t.Context(), doc("another", 2)), storage.ErrConflict)
		r.is(s.Delete(t.Context(), doc(database, 2)), nil)
		if left, err := r.Find(`{"op":"eq","field":"theirs","value":1}`); len(left) > 0 || err != nil {
			t.Errorf("left %v, %v", left, err)
		}
	}
}
