package nats

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A sequenceCache holds the latest values that were put under a condition. An owner's
// next commit expects exactly those, and so needs no read. If they are out of
// date, the server turns the commit away and they are read.
type sequenceCache struct {
	latest atomic.Pointer[map[string]message]
}

// remember notes a batch whose last message has the given sequence number.
func (f *sequenceCache) remember(batch storage.Batch, last uint64) {
	written := make(map[string]message, len(batch.Conditions))
	for i, w := range batch.Writes {
		if w.Value != nil && slices.ContainsFunc(batch.Conditions, func(c storage.Condition) bool { return c.Key == w.Key }) {
			written[w.Key] = message{Sequence: last - uint64(len(batch.Writes)-1-i), Data: w.Value}
		}
	}
	if len(written) > 0 {
		f.latest.Store(&written)
	}
}

// lookup returns the sequence number at which each condition held, or nil
// unless it knows them all.
func (f *sequenceCache) lookup(conditions []storage.Condition) map[string]uint64 {
	written := f.latest.Load()
	if written == nil {
		return nil
	}
	expected := make(map[string]uint64, len(conditions))
	for _, c := range conditions {
		m, ok := (*written)[c.Key]
		if !ok || !bytes.Equal(m.Data, c.Value) {
			return nil
		}
		expected[c.Key] = m.Sequence
	}
	return expected
}
