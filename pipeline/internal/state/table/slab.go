package table

import (
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// An ID names a row of a [Slab]. Zero is no row. An ID is used again once its
// row is deleted.
type ID uint32

const (
	pageRows = 256
	maxID    = 1 << 30
)

// A Slab is a table of rows that refer to each other by number. It costs ten
// bytes a row, where a [Map] costs about fifty.
type Slab[V any, P Row[V]] struct {
	pages   []*page[V]
	free    []ID
	unused  ID // below it, every ID is taken or in free
	dirty   []ID
	count   int
	size    int
	pending *int
}

// A heavy row may be larger than its table's estimate, and says by how much.
type heavy interface{ ExtraBytes() int }

type page[V any] struct {
	rows  [pageRows]*V
	marks [pageRows]marks
}

// NewSlab returns an empty slab whose rows take at most about rowBytes to store.
func NewSlab[V any, P Row[V]](rowBytes int) *Slab[V, P] {
	return &Slab[V, P]{unused: 1, size: rowBytes, pending: new(int)}
}

// Len counts the rows.
func (s *Slab[V, P]) Len() int { return s.count }

// Get returns a row, or nil. After changing it, call Touch.
func (s *Slab[V, P]) Get(id ID) *V {
	if n := int(id / pageRows); n < len(s.pages) && s.pages[n] != nil {
		return s.pages[n].rows[id%pageRows]
	}
	return nil
}

// Add keeps a new row.
func (s *Slab[V, P]) Add(row *V) ID {
	var id ID
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = s.free[last], s.free[:last]
	} else {
		for s.Get(s.unused) != nil {
			s.unused++
		}
		id = s.unused
		s.unused++
	}
	s.set(id, row)
	s.Touch(id)
	return id
}

// Supply keeps a row that Load should have found, before any is added.
func (s *Slab[V, P]) Supply(id ID, row *V) {
	s.set(id, row)
	s.Touch(id)
}

// Delete removes a row.
func (s *Slab[V, P]) Delete(id ID) {
	s.set(id, nil)
	s.Touch(id)
	if id < s.unused {
		s.free = append(s.free, id)
	}
}

// Touch marks a row as changed.
func (s *Slab[V, P]) Touch(id ID) {
	if m := &s.pages[id/pageRows].marks[id%pageRows]; !m.dirty {
		m.dirty = true
		s.dirty = append(s.dirty, id)
		*s.pending += s.size
	}
}

// All visits the rows in order of ID.
func (s *Slab[V, P]) All() iter.Seq2[ID, *V] {
	return func(yield func(ID, *V) bool) {
		for n, p := range s.pages {
			for i := 0; p != nil && i < pageRows; i++ {
				if row := p.rows[i]; row != nil && !yield(ID(n*pageRows+i), row) {
					return
				}
			}
		}
	}
}

func (s *Slab[V, P]) set(id ID, row *V) *marks {
	n := int(id / pageRows)
	if n >= len(s.pages) {
		s.pages = append(s.pages, make([]*page[V], n+1-len(s.pages))...)
	}
	if s.pages[n] == nil {
		s.pages[n] = new(page[V])
	}
	at := &s.pages[n].rows[id%pageRows]
	if *at != nil {
		s.count--
	}
	*at = row
	if row != nil {
		s.count++
	}
	return &s.pages[n].marks[id%pageRows]
}

func (s *Slab[V, P]) rows() int          { return s.count }
func (s *Slab[V, P]) rowBytes() int      { return s.size }
func (s *Slab[V, P]) meter(pending *int) { s.pending = pending }

func (s *Slab[V, P]) save(report func(uint64, record.Value)) {
	for _, id := range s.dirty {
		p := s.pages[id/pageRows]
		row, m := p.rows[id%pageRows], &p.marks[id%pageRows]
		if row != nil {
			report(uint64(id), P(row))
		} else if m.stored {
			report(uint64(id), nil)
		}
		*m = marks{stored: row != nil}
	}
	s.dirty = s.dirty[:0]
}

func (s *Slab[V, P]) load(key uint64) record.Value {
	if key == 0 || key >= maxID {
		return nil
	}
	row := new(V)
	s.set(ID(key), row).stored = true
	return P(row)
}

func (s *Slab[V, P]) unload(key uint64) {
	if key < maxID && s.Get(ID(key)) != nil {
		s.set(ID(key), nil).stored = false
	}
}

func (s *Slab[V, P]) touchAll() func(int) bool {
	id, end := ID(1), ID(len(s.pages)*pageRows)
	return func(n int) bool {
		for ; id < end && n > 0; id++ {
			if row := s.Get(id); row != nil {
				s.Touch(id)
				n--
				if h, ok := any(row).(heavy); ok {
					n -= (h.ExtraBytes() + s.size - 1) / s.size
				}
			}
		}
		return id >= end
	}
}
