package pipeline

import (
	"context"
	"io"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Backup writes a namespace to w as it was after one commit, with every event that
// was accepted before the call. It changes nothing, and returns how many events the
// namespace had ever accepted by then. What it writes holds the events' text.
//
// An instance may go on running meanwhile if the store is a [storage.Snapshotter], as
// every backend with a URL is. On any other store, a commit makes Backup fail.
func Backup(ctx context.Context, store storage.Store, w io.Writer) (accepted uint64, err error) {
	return owner.Backup(ctx, store, w)
}

// VerifyBackup reads a whole backup, and returns the error for which [Restore] would
// refuse it, if there is one.
func VerifyBackup(ctx context.Context, r io.Reader) error {
	_, err := owner.VerifyBackup(ctx, r)
	return err
}

// Restore fills an empty namespace on any backend from a backup, and returns the
// number that [Backup] did. It reads r twice from its start, and writes nothing unless
// the whole of it is intact.
//
// No instance can run on the namespace until Restore has finished. If it fails or is
// killed, call it again.
func Restore(ctx context.Context, r io.ReadSeeker, to storage.Store) (accepted uint64, err error) {
	return owner.Restore(ctx, r, to)
}

// Records visits the records that can be read from a damaged namespace, and stops at
// the first error of visit. Each backend's Salvage does that, and so does a store's Scan.
type Records func(visit func(key string, value []byte) error) error

// Salvaged is the result of a [Repair]. Its numbers count the new namespace's events.
type Salvaged struct {
	Pending uint64   `json:"pending"`
	Settled uint64   `json:"settled"`
	Dead    uint64   `json:"dead"`
	Lost    []string `json:"lost,omitempty"` // a sentence for each loss
}

// Repair fills an empty namespace from what is left of one that is too damaged to run.
// Events whose place in the queue is lost become dead letters. It calls records twice,
// so no instance may be running on their source. If it fails or is killed, call it again.
func Repair(ctx context.Context, records Records, to storage.Store) (Salvaged, error) {
	salvaged, err := owner.Repair(ctx, owner.Records(records), to)
	return Salvaged(salvaged), err
}
