package lease

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Database names the database that the lease was acquired on. It is empty unless
// the store is a [storage.Binder].
func (l *Lease) Database() string { return l.database }

// Root returns what the last commit stored in the head, or nothing in a new namespace.
func (l *Lease) Root() []byte { return l.head.Root }

// Commit stores writes and a new root, provided that this instance is still the
// owner. A commit that fails may have been applied all the same. If a later
// [Lease.Acquire] finds that it was, it calls applied.
func (l *Lease) Commit(ctx context.Context, root []byte, writes []storage.Write, applied func()) error {
	h := l.head
	h.Root = root
	batch, next := h.Replace(&l.coder, writes)
	err := l.replaceHead(ctx, batch, next)
	if err != nil {
		l.unsure[l.database] = unsureCommit{next, applied}
	}
	return err
}

// Confirm returns [storage.ErrConflict] if another instance has replaced the head.
func (l *Lease) Confirm(ctx context.Context) error {
	h, err := l.readHead(ctx)
	if err == nil && !h.Same(l.head) {
		return storage.ErrConflict
	}
	return err
}

// renew replaces the head and nothing else, which shows standbys that the owner lives.
func (l *Lease) renew(ctx context.Context) error {
	batch, next := l.head.Renew(&l.coder)
	return l.replaceHead(ctx, batch, next)
}

// replaceHead commits a batch that stores next as the head.
func (l *Lease) replaceHead(ctx context.Context, batch storage.Batch, next head.Head) error {
	ctx, cancel := l.withTimeout(ctx)
	defer cancel()
	err := l.store.Commit(ctx, batch)
	if err == nil {
		l.head = next
	}
	return err
}

func (l *Lease) readHead(ctx context.Context) (head.Head, error) {
	ctx, cancel := l.withTimeout(ctx)
	defer cancel()
	return head.Read(ctx, l.store)
}

// bind returns the database that the host has behind the store now.
func (l *Lease) bind(ctx context.Context) (string, error) {
	binder, ok := l.store.(storage.Binder)
	if !ok {
		return "", nil
	}
	ctx, cancel := l.withTimeout(ctx)
	defer cancel()
	return binder.Bind(ctx)
}

func (l *Lease) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.options.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, l.options.Timeout)
}
