package owner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Migrate moves a namespace to an empty one, as pipeline.Migrate describes.
func Migrate(ctx context.Context, from, to storage.Store) (int, error) {
	m := migration{from: from, to: to}
	records, err := m.run(ctx)
	if err != nil {
		return 0, storageError(err)
	}
	return records, nil
}

type migration struct {
	from, to       storage.Store
	source, target head.Head
	coder          record.Coder
}

var errNotEmpty = errors.New("the target is not empty")

func (m *migration) run(ctx context.Context) (records int, err error) {
	defer failOnPanic(&err)
	m.source, err = head.Read(ctx, m.from)
	if err != nil {
		return 0, fmt.Errorf("the source: %w", err)
	}
	m.target, err = head.Read(ctx, m.to)
	if err != nil {
		return 0, fmt.Errorf("the target: %w", err)
	}
	if !m.source.Exists() {
		return 0, errors.New("the source is empty")
	}
	// The target is an earlier try's if it has this namespace's root.
	resumed := m.target.Exists() && !m.target.Same(m.source) && engine.SameNamespace(m.source.Root, m.target.Root)
	switch {
	case m.source.Moving && !resumed:
		return 0, errors.New("the source is part of an unfinished migration with another target")
	case m.target.Exists() && (!resumed || !m.target.Moving && !m.source.Moving):
		return 0, errNotEmpty
	case m.source.Moving && m.source.Owner != movedAway:
		return 0, errors.New("the source is itself the target of an unfinished migration")
	case !m.source.Moving:
		if records, err = m.copy(ctx); err != nil {
			return 0, err
		}
	}
	if m.target.Moving {
		m.target.Moving = false
		if err := m.replace(ctx, m.to, &m.target, nil); err != nil {
			return 0, err
		}
	}
	if err := m.erase(ctx, m.from, &m.source); err != nil {
		return 0, fmt.Errorf("the target is complete, but emptying the source failed: %w", err)
	}
	return records, m.from.Commit(ctx, m.source.Delete())
}

// movedAway is the owner of a source whose target has everything.
const movedAway = "moved"

// copy fills the target, which nothing can run on yet, and then closes the
// source, provided that it has not changed meanwhile.
func (m *migration) copy(ctx context.Context) (records int, err error) {
	if err := m.checkIdle(ctx); err != nil {
		return 0, err
	}
	if !m.target.Exists() {
		if err := m.to.Scan(ctx, "", func(string, []byte) error { return errNotEmpty }); err != nil {
			return 0, err
		}
	}
	m.target.Moving, m.target.Root = true, bytes.Clone(m.source.Root)
	if err := m.replace(ctx, m.to, &m.target, nil); err != nil {
		return 0, err
	}
	if err := m.erase(ctx, m.to, &m.target); err != nil {
		return 0, err
	}
	records, err = m.transfer(ctx, m.from, m.to, &m.target, func(key string, value []byte) []byte {
		if strings.HasPrefix(key, "inbox/") {
			return nil // its callers wait at the source, and were promised nothing
		}
		return value
	})
	if err != nil {
		return 0, err
	}
	m.source.Moving, m.source.Owner = true, movedAway
	if err := m.replace(ctx, m.from, &m.source, nil); errors.Is(err, storage.ErrConflict) {
		return 0, errors.New("an instance ran on the source meanwhile: stop it, and migrate again")
	} else if err != nil {
		return 0, err
	}
	return records + 1, nil
}

// checkIdle makes sure that the source's last owner is gone, as a standby would.
func (m *migration) checkIdle(ctx context.Context) error {
	if m.source.Owner == "" || m.source.OwnerDied(m.from) {
		return nil
	}
	running := errors.New("an instance is running on the source: stop it first")
	if _, locks := m.from.(storage.Locker); locks {
		return running
	}
	for range lease.Probes {
		if notifier, ok := m.from.(storage.Notifier); ok {
			notify(ctx, notifier)
		}
		select {
		case <-time.After(probeEvery):
		case <-ctx.Done():
		}
		if h, err := head.Read(ctx, m.from); err != nil {
			return err
		} else if !h.Same(m.source) {
			return running
		}
	}
	return nil
}

func (m *migration) erase(ctx context.Context, store storage.Store, h *head.Head) error {
	_, err := m.transfer(ctx, store, store, h, func(string, []byte) []byte { return nil })
	return err
}

// transfer writes change of each record but the head, behind the fence of h.
func (m *migration) transfer(ctx context.Context, from, to storage.Store, h *head.Head, change func(string, []byte) []byte) (records int, err error) {
	var writes []storage.Write
	size, limits := 0, to.Limits()
	flush := func() error {
		err := m.replace(ctx, to, h, writes)
		writes, size = nil, 0
		return err
	}
	err = from.Scan(ctx, "", func(key string, value []byte) error {
		if key == head.Key {
			return nil
		}
		if value = change(key, value); value != nil {
			records++
		}
		writes, size = append(writes, storage.Write{Key: key, Value: value}), size+len(key)+len(value)
		if len(writes) < limits.Writes/2 && size < limits.BatchBytes/2 {
			return nil
		}
		return flush()
	})
	if err != nil {
		return 0, err
	}
	return records, flush()
}

func (m *migration) replace(ctx context.Context, store storage.Store, h *head.Head, writes []storage.Write) error {
	batch, next := h.Replace(&m.coder, writes)
	err := store.Commit(ctx, batch)
	if err == nil {
		*h = next
	}
	return err
}
