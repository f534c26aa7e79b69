package memory

import (
	"context"
	"maps"
	"slices"
)

// Snapshot implements [storage.Snapshotter]. It visits records in key order.
func (s *Store) Snapshot(ctx context.Context, _ string, visit func(key string, value []byte) error) error {
	var records map[string][]byte
	err := s.locked(ctx, func() error {
		records = maps.Clone(s.records)
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if err := visit(key, records[key]); err != nil {
			return err
		}
	}
	return nil
}
