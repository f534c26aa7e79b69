package remote

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

// OpenAlone opens the namespace that a URL names on a connection of its own, which is
// closed with the store.
func OpenAlone[C io.Closer, S any](
	ctx context.Context, backend, url string, readOnly bool,
	connect func(ctx context.Context, url string, readOnly bool) (C, error),
	open func(conn C, namespace string, release func() error) (*S, error),
) (*S, error) {
	url, namespace, err := location.Split(url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", backend, err)
	}
	conn, err := connect(ctx, url, readOnly)
	if err != nil {
		return nil, err
	}
	store, err := open(conn, namespace, conn.Close)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return store, nil
}
