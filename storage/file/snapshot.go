package file

import (
	"context"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// Snapshot implements [storage.Snapshotter]. The handle's other calls wait until it
// returns, because bbolt cannot grow its file under a reader.
func (s *Store) Snapshot(ctx context.Context, _ string, visit func(key string, value []byte) error) error {
	return s.locked(ctx, func() error {
		return paging.Scan(ctx, "", visit, func(page *paging.Page) error {
			return s.failed(string(reading), s.db.transact(reading, func(tx *bbolt.Tx) error {
				return fill(tx.Bucket(rootName), page)
			}))
		})
	})
}
