package sqlite

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// Snapshot implements [storage.Snapshotter] with one read transaction on a connection
// of its own. Commits go on meanwhile, but the log cannot be emptied until it ends.
func (s *Store) Snapshot(ctx context.Context, _ string, visit func(key string, value []byte) error) error {
	var reader table
	err := s.use(ctx, "read", func(t *table) (err error) {
		reader.namespace = t.namespace
		reader.connection, err = connect(s.path, "mode=ro")
		return err
	})
	if err != nil {
		return err
	}
	defer reader.connection.close() // Nothing was written.
	if err := reader.exec("BEGIN"); err != nil {
		return s.failed("read", err)
	}
	return paging.Scan(ctx, "", visit, func(page *paging.Page) error {
		return s.use(ctx, "read", func(*table) error { return reader.fill(page) })
	})
}
