package owner

import (
	"context"
	"errors"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Records visits the records of a namespace. A key may come again, and then its last
// value counts; nil deletes it.
type Records func(visit func(key string, value []byte) error) error

var errNotEmpty = errors.New("the target is not empty: name a new store, or another namespace in this one")

// A closedNamespace is one that a migration, a restore or a repair fills or empties.
// Its head keeps instances out until that is finished, and fences every commit. So a
// kill leaves nothing half done that could run, and the work can be started again.
type closedNamespace struct {
	store storage.Store
	head  head.Head
	coder record.Coder
}

func readNamespace(ctx context.Context, store storage.Store) (*closedNamespace, error) {
	h, err := head.Read(ctx, store)
	return &closedNamespace{store: store, head: h}, err
}

// vacant reports whether the head allows the namespace to be filled.
func (n *closedNamespace) vacant() bool { return !n.head.Exists() || n.head.Moved() }

// fill closes the namespace, for one of the reasons in package head, and replaces
// what it holds with the records of the namespace whose head is source.
func (n *closedNamespace) fill(ctx context.Context, reason string, source head.Head, records Records) error {
	if !n.head.Exists() {
		if err := n.store.Scan(ctx, "", func(string, []byte) error { return errNotEmpty }); err != nil {
			return err
		}
	}
	n.head.Moving, n.head.Owner, n.head.MovedTo = true, reason, ""
	n.head.Root = slices.Clone(source.Root)
	n.head.Count = max(n.head.Count, source.Count) // The records bring copies of earlier heads along.
	if err := n.commit(ctx, nil); err != nil {
		return err
	}
	if err := n.erase(ctx, func(string) bool { return true }); err != nil {
		return err
	}
	return n.write(ctx, func(visit func(string, []byte) error) error {
		return records(func(key string, value []byte) error {
			if inbox.IsRecord(key) { // Its caller waits at the source, and was promised nothing.
				return nil
			}
			return visit(key, value)
		})
	})
}

// open lets instances run on the namespace.
func (n *closedNamespace) open(ctx context.Context) error {
	n.head.Moving, n.head.Owner = false, ""
	return n.commit(ctx, nil)
}

// erase deletes the records whose keys are unwanted, but not the head.
func (n *closedNamespace) erase(ctx context.Context, unwanted func(key string) bool) error {
	return n.write(ctx, func(visit func(string, []byte) error) error {
		return n.store.Scan(ctx, "", func(key string, _ []byte) error {
			if !unwanted(key) {
				return nil
			}
			return visit(key, nil)
		})
	})
}

// write stores all records but the head and its copy, a batch at a time.
func (n *closedNamespace) write(ctx context.Context, records Records) error {
	var writes []storage.Write
	positions := map[string]int{} // in writes, since a batch may have a key only once
	size, limits := 0, n.store.Limits()
	flush := func() error {
		err := n.commit(ctx, writes)
		writes, size = nil, 0
		clear(positions)
		return err
	}
	err := records(func(key string, value []byte) error {
		if key == head.Key || key == head.CopyKey {
			return nil
		}
		if i, again := positions[key]; again {
			writes[i].Value = value
		} else {
			positions[key] = len(writes)
			writes = append(writes, storage.Write{Key: key, Value: value})
		}
		size += len(key) + len(value)
		if len(writes) < limits.Writes/2 && size < limits.BatchBytes/2 {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func (n *closedNamespace) commit(ctx context.Context, writes []storage.Write) error {
	batch, next := n.head.Replace(&n.coder, writes)
	err := n.store.Commit(ctx, batch)
	if err == nil {
		n.head = next
	}
	return err
}

// countRecords counts all the records of a namespace.
func countRecords(ctx context.Context, store storage.Store) (n int, err error) {
	err = store.Scan(ctx, "", func(string, []byte) error {
		n++
		return nil
	})
	return n, err
}
