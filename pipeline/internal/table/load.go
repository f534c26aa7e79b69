package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/record"
)

// heldBytes bounds the large segments kept in memory between the scan, which
// meets them in any order, and their turn. The rest are read a second time.
const heldBytes = 16 << 20

// Load fills the tables from the segments of the span. Every row may be the
// only trace of some event, so any damage to them is an error.
func (l *Log) Load(store record.Reader) error {
	held, room := map[uint64][]byte{}, heldBytes
	err := store.Scan(prefix, func(key string, value []byte) error {
		slot, ok := l.shelf.Slot(key)
		if !ok {
			return nil
		}
		l.shelf.Found(slot)
		s := segment{slot: slot, bytes: len(value)}
		if _, err := l.coder.Next(value, &s); err != nil || s.number < l.span.First || s.number >= l.span.Next {
			l.retire(s)
			return nil //nolint:nilerr // If the span needs this segment, it is missed below.
		}
		l.segments = append(l.segments, s)
		if room -= len(value); room > 0 || len(value) <= spareBytes {
			held[s.number] = value
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(l.segments, func(a, b segment) int { return cmp.Compare(a.number, b.number) })
	if want := l.span.Next - l.span.First; uint64(len(l.segments)) != want {
		return fmt.Errorf("%w: %d of the %d records under %s are readable", record.ErrDamaged, len(l.segments), want, prefix)
	}
	for i, s := range l.segments {
		value, ok := held[s.number]
		delete(held, s.number)
		if !ok {
			if value, err = store.Get(l.shelf.Key(s.slot)); err != nil {
				return err
			}
		}
		if err := l.apply(l.span.First+uint64(i), value); err != nil {
			return fmt.Errorf("%w: %s", err, l.shelf.Key(s.slot))
		}
	}
	return nil
}

func (l *Log) apply(number uint64, value []byte) error {
	var s segment
	rest, err := l.coder.Next(value, &s)
	if err != nil || s.number != number {
		return record.ErrDamaged
	}
	ch := change{tables: l.tables}
	for range s.entries {
		if rest, err = l.coder.Next(rest, &ch); err != nil {
			return err
		}
	}
	l.entries += s.entries
	return nil
}
