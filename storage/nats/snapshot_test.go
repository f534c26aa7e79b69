package nats

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// The records are larger than the consumer's buffer, so the server waits for the
// snapshot, and the tombstone has expired by the time that it gets there.
func TestASnapshotLearnsOfADeletionWhoseTombstoneItMissed(t *testing.T) {
	t.Parallel()
	client, js := mustConnect(t, testserver.NATS(t, testserver.Options{}).URL(""))
	s, err := client.Namespace("a")
	is(t, "Namespace", err, nil)
	for i := range 3 * bufferBytes / limits.ValueBytes {
		write := storage.Write{Key: fmt.Sprint("large/", i), Value: bytes.Repeat([]byte{1}, limits.ValueBytes)}
		is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{write}}), nil)
	}
	var visits []bool // whether each one had a value
	is(t, "Snapshot", s.Snapshot(t.Context(), "head", func(key string, value []byte) error {
		if key != "large/0" {
			return nil
		}
		if visits = append(visits, value != nil); value == nil {
			return nil
		}
		is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key}}}), nil)
		awaitNoMessage(t, js, client.records+"a.large.0")
		return nil
	}), nil)
	if fmt.Sprint(visits) != "[true false]" {
		t.Errorf("the record's visits had values: %v; want the record and then its deletion", visits)
	}
}
