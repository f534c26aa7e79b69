package backends

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

// Salvage visits the records that can be read at url, even in a file that [Open]
// refuses as damaged. It changes nothing. No instance may be running on the store.
func Salvage(ctx context.Context, url string, visit func(key string, value []byte) error) error {
	switch location.Scheme(url) {
	case "sqlite":
		return sqlite.Salvage(ctx, url, visit)
	case "file":
		return file.Salvage(ctx, url, visit)
	}
	store, err := OpenReadOnly(ctx, url) // A server's files are its own to repair.
	if err != nil {
		return err
	}
	return errors.Join(store.Scan(ctx, "", visit), store.Close())
}
