package table

import (
	"maps"
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// Never is the expiry of a row that stays until it is deleted.
const Never = math.MaxInt64

// A Map is a table of rows that expire. An expired row reads as absent, and
// goes without a write: the log holds its expiry too.
type Map[V any, P Row[V]] struct {
	entries    map[uint64]*entry[V, P]
	dirty      []dirtyRow[V, P]
	size       int
	pending    *int
	afterPrune int // len(entries) when last pruned
	prunedAt   int64
}

type entry[V any, P Row[V]] struct {
	value   V
	expires int64
	marks
}

type dirtyRow[V any, P Row[V]] struct {
	key   uint64
	entry *entry[V, P]
}

func (e *entry[V, P]) Fields(c *record.Coder) {
	record.Int(c, &e.expires)
	P(&e.value).Fields(c)
}

// deleted is the expiry of a row whose deletion is not yet saved.
const deleted = math.MinInt64

// NewMap returns an empty map whose rows take at most about rowBytes to store.
func NewMap[V any, P Row[V]](rowBytes int) *Map[V, P] {
	return &Map[V, P]{entries: map[uint64]*entry[V, P]{}, size: rowBytes, pending: new(int)}
}

// Get returns the row at key, or nil. To change it, call Put.
func (m *Map[V, P]) Get(key uint64, now int64) *V {
	if e := m.entries[key]; e != nil && e.expires > now {
		return &e.value
	}
	return nil
}

// Put sets the row at key, and returns where it is kept. Changes made there
// before the next commit are saved with it.
func (m *Map[V, P]) Put(key uint64, value V, expires int64) *V {
	e := m.entries[key]
	if e == nil {
		e = new(entry[V, P])
		m.entries[key] = e
	}
	e.value, e.expires = value, expires
	m.touch(key, e)
	return &e.value
}

// Delete removes the row at key, if there is one.
func (m *Map[V, P]) Delete(key uint64) {
	if e := m.entries[key]; e != nil {
		e.expires = deleted
		m.touch(key, e)
	}
}

// Len returns the number of rows in memory, of which some may have just expired.
func (m *Map[V, P]) Len() int { return len(m.entries) }

// Keys returns the keys of the rows, in order.
func (m *Map[V, P]) Keys(now int64) []uint64 {
	keys := slices.Sorted(maps.Keys(m.entries))
	return slices.DeleteFunc(keys, func(key uint64) bool { return m.Get(key, now) == nil })
}

func (m *Map[V, P]) touch(key uint64, e *entry[V, P]) {
	if !e.dirty {
		e.dirty = true
		m.dirty = append(m.dirty, dirtyRow[V, P]{key, e})
		*m.pending += m.size
	}
}

// prune frees the expired rows, when the map has doubled or a minute has
// passed, so that its cost for each row put is constant.
func (m *Map[V, P]) prune(now int64) {
	if len(m.entries) < 2*m.afterPrune+1024 && now-m.prunedAt < 60_000 {
		return
	}
	before := len(m.entries)
	maps.DeleteFunc(m.entries, func(_ uint64, e *entry[V, P]) bool { return e.expires <= now && !e.dirty })
	if len(m.entries) < before/4 {
		// A Go map never gives back its room.
		m.entries = maps.Collect(maps.All(m.entries))
	}
	m.afterPrune, m.prunedAt = len(m.entries), now
}

func (m *Map[V, P]) rows() int          { return len(m.entries) }
func (m *Map[V, P]) rowBytes() int      { return m.size }
func (m *Map[V, P]) meter(pending *int) { m.pending = pending }

func (m *Map[V, P]) save(report func(uint64, record.Value)) {
	for _, row := range m.dirty {
		key, e := row.key, row.entry
		if e.expires != deleted {
			e.marks = marks{stored: true}
			report(key, e)
			continue
		}
		if e.stored {
			report(key, nil)
		}
		delete(m.entries, key)
	}
	clear(m.dirty)
	m.dirty = m.dirty[:0]
}

func (m *Map[V, P]) load(key uint64) record.Value {
	e := &entry[V, P]{marks: marks{stored: true}}
	m.entries[key] = e
	return e
}

func (m *Map[V, P]) unload(key uint64) { delete(m.entries, key) }

func (m *Map[V, P]) touchAll() func(int) bool {
	keys := slices.Sorted(maps.Keys(m.entries))
	return func(n int) bool {
		n = min(n, len(keys))
		for _, key := range keys[:n] {
			if e := m.entries[key]; e != nil {
				m.touch(key, e)
			}
		}
		keys = keys[n:]
		return len(keys) == 0
	}
}
