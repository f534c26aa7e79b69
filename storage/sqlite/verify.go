package sqlite

import (
	"context"
	"fmt"
	"strings"
)

// verifyMaxBytes is the size of the largest file that Open takes the time to verify. SQLite
// trusts its pages when it writes, so a commit can spread damage to other records.
const verifyMaxBytes = 16 << 20

// Verify implements [storage.Verifier]. It covers the whole file, with every
// namespace in it.
func (s *Store) Verify(ctx context.Context) error { return s.use(ctx, "verify", (*table).verify) }

func (t *table) verify() error {
	finding, err := first[string](t.connection, "PRAGMA integrity_check(1)")
	if err != nil || finding == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", errDamaged, finding[strings.LastIndexByte(finding, '\n')+1:])
}

func (t *table) verifyIfSmall() error {
	pages, err := first[int64](t.connection, "PRAGMA page_count")
	if err != nil || pages*pageBytes > verifyMaxBytes {
		return err
	}
	return t.verify()
}
