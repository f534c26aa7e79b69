package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// heldBytes bounds the large segments kept in memory between the scan, which
// meets them in any order, and their turn. The rest are read a second time.
const heldBytes = 16 << 20

// Load fills the tables from the segments of the span. It passes over what is
// missing or fails its checksum, so ask for the [Log.Damage] next. A row that
// has its checksum and yet makes no sense is an error.
func (l *Log) Load(store record.Reader) error {
	held, room := map[uint64][]byte{}, heldBytes
	found := map[uint64]bool{}
	err := store.Scan(Prefix, func(key string, value []byte) error {
		slot, ok := l.pool.Slot(key)
		if !ok {
			return nil
		}
		l.pool.Found(slot)
		s := segment{slot: slot, bytes: len(value)}
		if _, err := l.coder.Next(value, &s); err != nil || s.number < l.span.First || s.number >= l.span.Next || found[s.number] {
			l.retire(s)
			return nil //nolint:nilerr // If the span needs this segment, it is missed below.
		}
		l.segments, found[s.number] = append(l.segments, s), true
		room -= len(value)
		if room > 0 || len(value) <= spareBytes {
			held[s.number] = value
		}
		return nil
	})
	if err != nil {
		return err
	}
	if want := l.span.Next - l.span.First; uint64(len(found)) != want {
		l.damage = append(l.damage, fmt.Sprintf("%d of the %d records under %s are readable", len(found), want, Prefix))
	}
	slices.SortFunc(l.segments, func(a, b segment) int { return cmp.Compare(a.number, b.number) })
	for _, s := range l.segments {
		value, ok := held[s.number]
		delete(held, s.number)
		if !ok {
			value, err = store.Get(l.pool.Key(s.slot))
			if err != nil {
				return err
			}
		}
		if err := l.apply(s, value); err != nil {
			return fmt.Errorf("%w: %s", err, l.pool.Key(s.slot))
		}
	}
	return nil
}

func (l *Log) apply(s segment, value []byte) error {
	var again segment
	rest, err := l.coder.Next(value, &again)
	if err != nil || again.number != s.number {
		return record.ErrDamaged
	}
	ch, applied := change{tables: l.tables}, 0
	for payload := range record.Entries(rest, func(start []byte) bool { return len(start) > 0 && int(start[0]) < len(l.tables) }) {
		if err := l.coder.Decode(payload, &ch); err != nil {
			return err
		}
		applied++
	}
	if applied != s.entries {
		l.lostRows += s.entries - applied
		l.damage = append(l.damage, fmt.Sprintf("%d of the %d rows in %s are readable", applied, s.entries, l.pool.Key(s.slot)))
	}
	l.entries += s.entries
	return nil
}

// Damage says what Load passed over. If there is any, no table can be trusted:
// a row may be missing, be out of date, or have outlived its deletion.
func (l *Log) Damage() []string { return l.damage }

// LostRows counts the rows that Load passed over. That is not known if a whole segment is lost.
func (l *Log) LostRows() (rows int, known bool) {
	return l.lostRows, uint64(len(l.segments)) == l.span.Next-l.span.First
}

// Rewrite starts a checkpoint in place of saving the changes so far, however many
// those are. Until it has finished, the next Load meets the same damage.
func (l *Log) Rewrite() {
	for _, t := range l.tables {
		t.save(func(uint64, record.Value) {})
	}
	l.pending, l.checkpoint = 0, &checkpoint{first: l.span.Next}
}
