package inbox

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// partsPerBatch fits in the 4 MiB that every backend allows, with room for the
// envelopes and the deletes.
const partsPerBatch = 7

// A message is an envelope under its key.
type message struct {
	key string
	envelope
}

// send stores a message and its body. The envelope appears in the last commit,
// together with whatever is in last. Until then a draft envelope stands in
// for it, so that a sweep can find the parts if the sender dies.
func (l message) send(ctx context.Context, store storage.Store, body []byte, last storage.Batch) error {
	c, encoded := callOf(l.key), l.encode()
	parts := make([]storage.Write, l.parts())
	for n := range parts {
		parts[n] = storage.Write{Key: c.part(l.ID, n), Value: body[n*partBytes : min((n+1)*partBytes, len(body))]}
	}
	draft := storage.Condition{Key: c.draft(l.ID)}
	for ; len(parts) > partsPerBatch; parts = parts[partsPerBatch:] {
		err := store.Commit(ctx, storage.Batch{
			Conditions: []storage.Condition{draft},
			Writes:     slices.Concat(parts[:partsPerBatch], []storage.Write{{Key: draft.Key, Value: encoded}}),
		})
		if err != nil {
			return err
		}
		draft.Value = encoded
	}
	if draft.Value != nil {
		last.Conditions = append(last.Conditions, draft)
		last.Writes = append(last.Writes, storage.Write{Key: draft.Key})
	}
	last.Writes = slices.Concat(last.Writes, parts, []storage.Write{{Key: l.key, Value: encoded}})
	return store.Commit(ctx, last)
}

// body reads a message's body. A part that is gone gives [ErrDamaged].
func (l message) body(ctx context.Context, store storage.Store) ([]byte, error) {
	body := append(make([]byte, 0, l.Bytes), l.inline...)
	for n := range l.parts() {
		part, err := store.Get(ctx, callOf(l.key).part(l.ID, n))
		if errors.Is(err, storage.ErrNotFound) {
			return nil, ErrDamaged
		}
		if err != nil {
			return nil, err
		}
		body = append(body, part...)
	}
	if len(body) != int(l.Bytes) || crc32.ChecksumIEEE(body) != l.Checksum {
		return nil, ErrDamaged
	}
	return body, nil
}

// deletes returns the writes that delete a message and its parts.
func (l message) deletes() []storage.Write {
	deletes := []storage.Write{{Key: l.key}}
	for n := range l.parts() {
		deletes = append(deletes, storage.Write{Key: callOf(l.key).part(l.ID, n)})
	}
	return deletes
}

// draft returns the message that stands for l while it is being sent.
func (l message) draft() message { return message{callOf(l.key).draft(l.ID), l.envelope} }

// eraseParts deletes a call's parts when no envelope says which they are.
func eraseParts(ctx context.Context, store storage.Store, c call) error {
	return store.Scan(ctx, c.parts(), func(key string, _ []byte) error {
		return store.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: key}}})
	})
}

// erase deletes the message that is stored as value under key, even a damaged one,
// unless it has gone already.
func erase(ctx context.Context, store storage.Store, key string, value []byte) error {
	e, err := decodeEnvelope(value)
	if err != nil {
		if err := eraseParts(ctx, store, callOf(key)); err != nil {
			return err
		}
	}
	err = store.Commit(ctx, storage.Batch{
		Conditions: []storage.Condition{{Key: key, Value: value}},
		Writes:     message{key, e}.deletes(),
	})
	if errors.Is(err, storage.ErrConflict) {
		return nil
	}
	return err
}

// cleanupContext returns a short context for tidying up once ctx may have ended.
// What cannot be tidied in time is left to a sweep.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Second)
}
