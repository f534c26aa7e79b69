package head

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Each commit stores its head a second time, so that damage to the head stops nothing.
// Most commits write a segment of the log, and the copy is a note in that, which costs
// no extra write. The others write it to CopyKey, as an owner's claim always does.
//
// A copy is never a condition. Whoever goes on from one still has to replace what is
// stored at [Key], damaged or absent, so only one instance can.

// CopyKey is where a commit that writes no segment stores its copy of the head.
const CopyKey = "head-copy"

// renewalsAllowed is added to the count of a copy. Renewals leave no copy, and the
// next head must differ from theirs too.
const renewalsAllowed = 1 << 32

// maxBytes bounds the search for a flipped bit. A head is much shorter.
const maxBytes = 512

// withCopy adds a copy of a stored head to a commit's writes.
func withCopy(c *record.Coder, writes []storage.Write, stored []byte) []storage.Write {
	for i, w := range writes {
		if w.Value == nil || !table.IsSegment(w.Key) {
			continue
		}
		if noted, err := table.WithNote(c, w.Value, stored); err == nil {
			writes[i].Value = noted
			return writes
		}
	}
	return append(writes, storage.Write{Key: CopyKey, Value: stored})
}

// A Finder works out the head of a namespace from its records, even if the head
// itself is damaged. The zero value is ready.
type Finder struct {
	stored []byte // at Key
	latest Head   // among the copies
	doubt  error  // about a record that may have held a later copy
	coder  record.Coder
}

// Add looks at one record. It has the form of a scan's visit, and never fails.
func (f *Finder) Add(key string, value []byte) error {
	var err error
	switch {
	case key == Key:
		f.stored = value
		return nil
	case value == nil:
		return nil
	case table.IsSegment(key):
		value, err = table.Note(&f.coder, value)
	case key != CopyKey:
		return nil
	}
	var h Head
	if value != nil && err == nil {
		h, err = decode(&f.coder, value)
	}
	if err != nil {
		f.doubt = err
	} else if h.Count > f.latest.Count {
		f.latest = h
	}
	return nil
}

// Head returns the head, or an error that wraps [record.ErrDamaged] if no record has it.
func (f *Finder) Head() (Head, error) {
	h, err := decode(&f.coder, f.stored)
	if err == nil && f.latest.Count > h.Count {
		return f.latest, nil // A salvage has recovered an out-of-date head.
	} else if !errors.Is(err, record.ErrDamaged) {
		return h, err
	}
	h, err = f.correctOneBit()
	switch {
	case err == nil:
	case f.doubt != nil && !errors.Is(f.doubt, record.ErrDamaged):
		return Head{}, f.doubt // The copy has a newer format.
	case f.doubt == nil && f.latest.Exists():
		h = f.latest
		h.Count += renewalsAllowed
	default:
		return Head{}, fmt.Errorf("%w: %s, and it has no copy that can be trusted; %s", record.ErrDamaged, Key, WayOut)
	}
	h.stored, h.recovered = f.stored, true
	return h, nil
}

// WayOut ends the error for a namespace that is too damaged to run.
const WayOut = `restore a backup, or run "tinyeventqueues check --repair"`

// correctOneBit finds the one flipped bit, if that is all the damage. This needs no
// copy, so it serves format 1 too. At this length a CRC-32C tells up to four flipped
// bits from one, so a correction that passes it is the right one.
func (f *Finder) correctOneBit() (Head, error) {
	value := bytes.Clone(f.stored)
	for bit := range min(len(value), maxBytes) * 8 {
		value[bit/8] ^= 1 << (bit % 8)
		if h, err := decode(&f.coder, value); err == nil {
			return h, nil
		}
		value[bit/8] ^= 1 << (bit % 8)
	}
	return Head{}, record.ErrDamaged
}

// findCopy stands in for a head that is damaged, or absent if stored is nil.
func findCopy(ctx context.Context, store storage.Store, stored []byte) (Head, error) {
	spare, err := get(ctx, store, CopyKey)
	if err != nil || stored == nil && spare == nil {
		return Head{}, err // No instance has claimed the namespace.
	}
	// If the store itself is damaged the head may be there, and a commit could spread the damage.
	if verifier, ok := store.(storage.Verifier); ok {
		if err := verifier.Verify(ctx); err != nil {
			return Head{}, err
		}
	}
	f := Finder{stored: stored}
	if spare == nil {
		f.doubt = record.ErrDamaged // Every claim leaves one, unless the format is 1.
	}
	if err := errors.Join(f.Add(CopyKey, spare), store.Scan(ctx, table.Prefix, f.Add)); err != nil {
		return Head{}, err
	}
	// Another instance may have claimed the namespace during the scan.
	f.stored, err = get(ctx, store, Key)
	if err != nil {
		return Head{}, err
	}
	return f.Head()
}
