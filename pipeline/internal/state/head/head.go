// Package head is the one record that every commit of a namespace replaces.
// Replacing it only while it is unchanged is the fence, which stops both a
// former owner and a commit that was delayed on its way.
package head

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Key is where the head is stored.
const Key = "head"

// Format is the version of everything stored, which this release writes. It
// reads every earlier format as it is, since each record shows its own form, so
// an upgrade rewrites nothing. The first commit raises the number in the head,
// and from then on an earlier release refuses the namespace.
const Format = 2

// A Head says who owns a namespace, and where its state is.
type Head struct {
	Owner   string // an instance's id, or "" after a clean stop
	Passive bool   // the owner has no host, and gives way to one that has
	Moving  bool   // the namespace is being filled or emptied, so nothing may run here
	Count   uint64 // of commits, so that no two heads are alike
	Root    []byte // the engine's; empty until its first commit
	MovedTo string // names the store that a migration took the namespace to

	format    int    // as stored; zero if there is no head yet
	stored    []byte // what is at Key, which the next commit's condition expects
	recovered bool
}

// format is the head's first entry. Its form is the same in every release.
type format struct{ version int }

func (f *format) Fields(c *record.Coder) {
	record.Int(c, &f.version)
	c.Require(f.version >= 1)
}

// Fields implements [record.Value].
func (h *Head) Fields(c *record.Coder) {
	record.String(c, &h.Owner)
	record.Bool(c, &h.Passive)
	record.Bool(c, &h.Moving)
	record.Uint(c, &h.Count)
	record.Bytes(c, &h.Root)
	if c.Decoding() || h.MovedTo != "" {
		record.String(c, &h.MovedTo)
	}
}

// Read returns the head of a namespace, which is zero if it has none. If the head is
// damaged or has gone, Read returns what its copy says.
func Read(ctx context.Context, store storage.Store) (Head, error) {
	value, err := get(ctx, store, Key)
	if err != nil {
		return Head{}, err
	}
	h, err := decode(new(record.Coder), value)
	if errors.Is(err, record.ErrDamaged) {
		return findCopy(ctx, store, value)
	}
	return h, err
}

// get returns nil for a record that is absent.
func get(ctx context.Context, store storage.Store, key string) ([]byte, error) {
	value, err := store.Get(ctx, key)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	return value, err
}

func decode(c *record.Coder, value []byte) (Head, error) {
	var f format
	rest, err := c.Next(value, &f)
	if err != nil {
		return Head{}, err
	}
	if f.version > Format {
		return Head{}, fmt.Errorf("it has format %d, and this release reads up to format %d: upgrade tinyeventqueues", f.version, Format)
	}
	h := Head{format: f.version, stored: value}
	if _, err := c.Next(rest, &h); err != nil {
		return Head{}, err
	}
	return h, nil
}

// Exists reports whether h was read from a store, or made by Replace.
func (h Head) Exists() bool { return h.format != 0 }

// Recovered reports whether the stored head is damaged or gone, and h stands in for it.
func (h Head) Recovered() bool { return h.recovered }

// StoredFormat returns the format that the namespace has, or zero if it has no head.
func (h Head) StoredFormat() int { return h.format }

// Same reports whether h and other are the head of the same commit.
func (h Head) Same(other Head) bool {
	return h.Count == other.Count && string(h.stored) == string(other.stored)
}

// Replace returns a batch that applies writes and stores h, with whatever was
// changed in it, provided that the store still has the head that h came from.
// It also returns the head that the store has afterwards. It takes writes over.
func (h Head) Replace(c *record.Coder, writes []storage.Write) (storage.Batch, Head) {
	batch, next := h.Renew(c)
	batch.Writes = append(withCopy(c, writes, next.stored), batch.Writes...)
	return batch, next
}

// Renew is [Head.Replace] with no writes and no change to h, which needs no new copy.
func (h Head) Renew(c *record.Coder) (storage.Batch, Head) {
	before := h.stored
	h.Count++
	h.format, h.recovered = Format, false
	h.stored = c.Append(c.Append(make([]byte, 0, len(before)+16), &format{Format}), &h)
	return storage.Batch{
		Conditions: []storage.Condition{{Key: Key, Value: before}},
		Writes:     []storage.Write{{Key: Key, Value: h.stored}},
	}, h
}

// Delete returns a batch that deletes the head and its copy, provided that it is still h.
func (h Head) Delete() storage.Batch {
	return storage.Batch{
		Conditions: []storage.Condition{{Key: Key, Value: h.stored}},
		Writes:     []storage.Write{{Key: CopyKey}, {Key: Key}},
	}
}

// OwnerDied reports whether the store's locks show that the owner is gone. Of
// a store without locks, nothing is known.
func (h Head) OwnerDied(store storage.Store) bool {
	locker, ok := store.(storage.Locker)
	if !ok {
		return false
	}
	unlock, err := locker.TryLock(h.Owner)
	if err == nil {
		unlock()
	}
	return err == nil
}
