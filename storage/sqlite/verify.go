package sqlite

import (
	"context"
	"fmt"
	"strings"
)

// Verify implements [storage.Verifier]. It covers the whole file, with every
// namespace in it.
func (s *Store) Verify(ctx context.Context) error {
	return s.use(ctx, "verify", func(t *table) error {
		finding, err := first[string](t.connection, "PRAGMA integrity_check(1)")
		if err != nil || finding == "ok" {
			return err
		}
		return fmt.Errorf("%w: %s", errDamaged, finding[strings.LastIndexByte(finding, '\n')+1:])
	})
}
