// Package bodies stores the events themselves. Everything else refers to a
// body by its number, so a deep backlog stays on disk.
//
// The bodies of one commit share a pack. A pack is deleted with its last body,
// and written again without its released ones if another lingers.
package bodies

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// Bodies is the set of stored events.
type Bodies struct {
	next    *uint64 // the next number, kept in the head record
	store   record.Reader
	rows    *table.Slab[pack, *pack]
	pool    *keypool.Pool
	retired map[keypool.Slot]table.ID // the rows of packs that wait to be deleted
	packs   []*pack                   // by first; may include empty ones
	emptied int                       // in packs
	sparse  []*pack                   // the packs with released bodies, by sparseAt; may include empty ones
	erasing bool                      // see [Bodies.Erasing]

	fresh      []freshBody // not yet written, with consecutive numbers
	freshBytes int
	tail       *pack  // the newest pack, while it is small enough to add to
	tailValue  []byte // its stored value
	cache      cache
	coder      record.Coder
	scratch    []byte
}

// New returns an empty set. After loading its table, call Restore.
func New(next *uint64, store record.Reader) *Bodies {
	return &Bodies{
		next: next, store: store, rows: table.NewSlab[pack](40),
		pool: keypool.New(prefix), retired: map[keypool.Slot]table.ID{},
	}
}

// Table returns the directory of packs.
func (b *Bodies) Table() table.Table { return b.rows }

// Restore rebuilds the directory around the bodies that are still referred to.
func (b *Bodies) Restore(numbers iter.Seq[uint64]) error {
	for id, p := range b.rows.All() {
		p.id = id
		b.pool.Found(p.slot)
		b.packs = append(b.packs, p)
	}
	slices.SortFunc(b.packs, func(x, y *pack) int { return cmp.Compare(x.first, y.first) })
	for number := range numbers {
		p := b.find(number)
		if p == nil || number >= *b.next || p.holds(number) {
			return fmt.Errorf("%w: no pack is listed for body %d", record.ErrDamaged, number)
		}
		p.flip(number)
	}
	for _, p := range b.packs {
		if p.empty() {
			b.retire(p)
		} else if p.sparseAt != table.Never {
			b.sparse = append(b.sparse, p)
		}
	}
	slices.SortStableFunc(b.sparse, func(x, y *pack) int { return cmp.Compare(x.sparseAt, y.sparseAt) })
	return nil
}

// find returns the pack whose range has number.
func (b *Bodies) find(number uint64) *pack {
	i, exact := slices.BinarySearchFunc(b.packs, number, func(p *pack, n uint64) int { return cmp.Compare(p.first, n) })
	if !exact {
		i--
	}
	if i < 0 || number-b.packs[i].first >= packSpan {
		return nil
	}
	return b.packs[i]
}

// A freshBody has been added since the last commit.
type freshBody struct {
	body
	analysis *analysis.Analysis
}

// Add keeps e, which nobody may change afterwards, and returns its number.
func (b *Bodies) Add(e *event.Event) uint64 { return b.AddAnalysed(analysis.Of(e)) }

// AddAnalysed is like Add, and keeps the event's analysis for as long as the event is in memory.
func (b *Bodies) AddAnalysed(a *analysis.Analysis) uint64 {
	number := *b.next
	*b.next++
	b.fresh = append(b.fresh, freshBody{body{number, a.Event}, a})
	b.freshBytes += weigh(a.Event)
	return number
}

// Pending estimates the bytes that Seal would write for the bodies added.
func (b *Bodies) Pending() int { return b.freshBytes }

func (b *Bodies) unwritten(number uint64) *freshBody {
	if len(b.fresh) == 0 || number < b.fresh[0].number {
		return nil
	}
	return &b.fresh[number-b.fresh[0].number]
}

// Get returns a body, which the caller must not change, or nil if the stored
// one is damaged. An error is the store's.
func (b *Bodies) Get(number uint64) (*event.Event, error) {
	if a := b.Analysis(number); a != nil {
		return a.Event, nil
	} else if b.unwritten(number) != nil {
		return nil, nil // It has been released.
	}
	p := b.find(number)
	value, err := b.store.Get(b.pool.Key(p.slot))
	if err != nil {
		return nil, err
	}
	// Work is taken in about the order in which it came, so its neighbours are
	// wanted next.
	var wanted *event.Event
	b.eachLive(p, value, func(n uint64, payload []byte) {
		read := body{event: new(event.Event)}
		if b.cache.get(n) != nil || b.coder.Decode(payload, &read) != nil {
			return
		}
		b.cache.put(n, analysis.Of(read.event))
		if n == number {
			wanted = read.event
		}
	})
	return wanted, nil
}

// Analysis returns the analysis of a body that is in memory, and otherwise nil.
func (b *Bodies) Analysis(number uint64) *analysis.Analysis {
	if fresh := b.unwritten(number); fresh != nil {
		return fresh.analysis
	}
	return b.cache.get(number)
}

// eachLive visits the undamaged entries of a pack that are not released.
func (b *Bodies) eachLive(p *pack, value []byte, visit func(number uint64, payload []byte)) {
	for payload := range record.Entries(value, func(start []byte) bool { return b.numberIn(start)-p.first < packSpan }) {
		if number := b.numberIn(payload); p.holds(number) {
			visit(number, payload)
		}
	}
}

// numberIn returns the number that a body starts with, or one that no pack holds.
func (b *Bodies) numberIn(payload []byte) uint64 {
	entry := body{number: math.MaxInt64}
	if b.coder.Decode(payload, &entry) != nil {
		return math.MaxInt64
	}
	return entry.number
}

// Release gives up a body.
func (b *Bodies) Release(number uint64, now int64) {
	if fresh := b.unwritten(number); fresh != nil {
		fresh.event, fresh.analysis = nil, nil
		return
	}
	b.cache.remove(number)
	p := b.find(number)
	p.flip(number)
	if p.empty() {
		b.retire(p)
	} else if p.sparseAt == table.Never {
		p.sparseAt = now
		b.rows.Touch(p.id)
		b.sparse = append(b.sparse, p)
	}
}

// retire queues an empty pack for deletion. Its row stays until then, since
// nothing else would tell a successor that the record is there.
func (b *Bodies) retire(p *pack) {
	b.pool.Retire(p.slot)
	b.retired[p.slot] = p.id
	b.emptied++
	if p == b.tail {
		b.tail, b.tailValue = nil, nil
	}
}
