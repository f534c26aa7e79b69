package inbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// clientsAtOnce bounds the requests that a sweep holds in memory.
const clientsAtOnce = 8

// Serve makes one sweep of the inbox: it answers the waiting requests and erases
// what has outlived [Lifetime]. The owner calls it on taking over, on each
// notice and every few minutes, one sweep at a time.
//
// Each client's requests are handled in the order of its calls, and different
// clients' concurrently. If handle fails, that request and the client's later
// ones stay for the next sweep. Serve returns the first error once all is done.
func Serve(ctx context.Context, store storage.Store, handle func(ctx context.Context, request []byte) (reply []byte, err error)) error {
	s := sweep{store: store, handle: handle, envelopes: map[string][]byte{}}
	err := store.Scan(ctx, envelopePrefix, func(key string, value []byte) error {
		s.envelopes[key] = value
		return nil
	})
	if err == nil {
		err = s.run(ctx)
	}
	if err != nil {
		return fmt.Errorf("inbox: %w", err)
	}
	return nil
}

type sweep struct {
	store     storage.Store
	handle    func(context.Context, []byte) ([]byte, error)
	envelopes map[string][]byte // as stored, by key
}

func (s sweep) run(ctx context.Context) error {
	var leftovers []string
	queues := map[string][]call{}
	for _, key := range slices.Sorted(maps.Keys(s.envelopes)) {
		c := callOf(key)
		e, damage := decodeEnvelope(s.envelopes[key])
		switch waiting := key == c.request(); {
		case damage == nil && e.expired(), damage != nil && !waiting:
			leftovers = append(leftovers, key)
		case waiting:
			queues[c.client()] = append(queues[c.client()], c)
		}
	}
	var group errgroup.Group
	group.SetLimit(clientsAtOnce)
	for _, client := range slices.Sorted(maps.Keys(queues)) {
		group.Go(func() error { return s.serveClient(ctx, queues[client]) })
	}
	var err error
	for _, key := range leftovers {
		if err == nil {
			err = erase(ctx, s.store, key, s.envelopes[key])
		}
	}
	return errors.Join(group.Wait(), err)
}

func (s sweep) serveClient(ctx context.Context, queue []call) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // The panic's value is left out, since it might hold an event's text.
			err = fmt.Errorf("handling a request panicked with a %T", cause)
		}
	}()
	for i, c := range queue {
		if i > 0 { // It may have been withdrawn while those before it were handled.
			if _, err := s.store.Get(ctx, c.request()); errors.Is(err, storage.ErrNotFound) {
				continue
			}
		}
		if err := s.serve(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (s sweep) serve(ctx context.Context, c call) error {
	e, damage := decodeEnvelope(s.envelopes[c.request()])
	request := message{c.request(), e}
	if damage != nil {
		if err := eraseParts(ctx, s.store, c); err != nil {
			return err
		}
		return s.answer(ctx, request, statusDamaged, nil)
	}
	body, err := request.body(ctx, s.store)
	if errors.Is(err, ErrDamaged) {
		return s.answer(ctx, request, statusDamaged, nil)
	}
	if err == nil {
		body, err = s.handle(ctx, body)
	}
	if err != nil {
		return err
	}
	if len(body) > MaxBytes {
		return s.answer(ctx, request, statusTooLarge, nil)
	}
	return s.answer(ctx, request, statusOK, body)
}

// answer replaces a request with its reply, unless the client has withdrawn it
// or another owner has answered.
func (s sweep) answer(ctx context.Context, request message, status status, body []byte) error {
	reply := message{callOf(request.key).reply(), newEnvelope(status, body)}
	err := reply.send(ctx, s.store, body, storage.Batch{
		Conditions: []storage.Condition{{Key: request.key, Value: s.envelopes[request.key]}},
		Writes:     request.deletes(),
	})
	if err == nil {
		notify(ctx, s.store)
		return nil
	}
	if reply.parts() > partsPerBatch {
		// This does nothing if the last commit did land, since that ends the draft.
		tidy, cancel := cleanupContext(ctx)
		defer cancel()
		_ = erase(tidy, s.store, reply.draft().key, reply.encode())
	}
	if errors.Is(err, storage.ErrConflict) {
		return nil
	}
	return err
}
