// Package ledger remembers how each event ended, to refuse it if it comes
// again and to explain it.
//
// Outcomes are numbered in the order in which they settle, and expire in that
// order. A full block of them is stored as two records: the keys, which are
// loaded at start, and the outcomes, which are read only to explain one. Until
// its block is full, an outcome is a row of a table.
package ledger

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	blockEntries = 256
	sweepLimit   = 64 // blocks deleted in one commit
	outcomeBytes = 80 // about what an outcome takes to store, without its turn's id
	// maxRemembered keeps the numbers apart in their low 32 bits, which are all
	// that the index holds.
	maxRemembered = 1 << 31
)

// Marks are positions in the sequence of outcomes. They are kept in the head record.
type Marks struct {
	Keys      uint64 // the oldest whose event is still a duplicate
	Outcomes  uint64 // the oldest that is still counted and explained
	Next      uint64
	Forgotten uint64 // how many of those before Outcomes went early
}

// Fields implements [record.Value].
func (m *Marks) Fields(c *record.Coder) {
	record.Uint(c, &m.Keys)
	record.Uint(c, &m.Outcomes)
	record.Uint(c, &m.Next)
	record.Uint(c, &m.Forgotten)
	c.Require(m.Keys <= m.Outcomes && m.Outcomes <= m.Next && m.Next-m.Keys <= 2*maxRemembered)
}

type block struct {
	entries  []entry
	outcomes []Outcome // nil once stored
	slot     keypool.Slot
	stored   bool
}

// A Ledger holds the outcomes.
type Ledger struct {
	Tally

	marks   *Marks
	store   record.Reader
	blocks  []*block // from the one that has marks.Keys
	index   *keyindex.Index
	open    *table.Map[openRow, *openRow] // by position in the block
	saved   uint64                        // the outcomes before it are stored
	pending int
	spare   []Outcome // room that a stored block has given up
	// lastRead is the stored block that was read last, since a listing asks for neighbours.
	lastRead  outcomesRecord
	rewritten map[uint64][]Outcome // stored blocks that have changed since the last commit; nil deletes one
	damaged   []keypool.Slot       // of the records of keys that could not be loaded, which stay until an erasure
	lostRows  int
	pool      *keypool.Pool
	coder     record.Coder
}

// New returns an empty ledger. After loading its tables, call Load.
func New(marks *Marks, store record.Reader) *Ledger {
	l := &Ledger{
		Tally: newTally(), marks: marks, store: store,
		open: table.NewMap[openRow](640), pool: keypool.New(keysPrefix), saved: marks.Next, rewritten: map[uint64][]Outcome{},
	}
	l.index = keyindex.New(int(marks.Next-marks.Keys), func(low uint32) keyindex.Key { return l.entry(l.widen(low)).key })
	return l
}

// Tables returns the tables to save.
func (l *Ledger) Tables() (open, sources table.Table) { return l.open, l.sources }

// widen returns the number of a remembered outcome, given the low 32 bits that the index holds.
func (l *Ledger) widen(low uint32) uint64 { return l.marks.Keys + uint64(low-uint32(l.marks.Keys)) }

// block returns the block of a remembered outcome, given that outcome's number.
func (l *Ledger) block(number uint64) *block {
	return l.blocks[number/blockEntries-l.marks.Keys/blockEntries]
}

func (l *Ledger) entry(number uint64) *entry { return &l.block(number).entries[number%blockEntries] }

// Add records the outcome of an event of a source that [Tally.Source] numbered.
func (l *Ledger) Add(key keyindex.Key, source uint16, outcome Outcome, now int64) {
	number := l.marks.Next
	if number%blockEntries == 0 {
		l.blocks = append(l.blocks, &block{entries: make([]entry, 0, blockEntries), outcomes: l.spare})
		l.spare = nil
	}
	b, e := l.block(number), entry{now, key, source, outcome.ending()}
	b.entries, b.outcomes = append(b.entries, e), append(b.outcomes, outcome)
	l.marks.Next++
	l.index.Put(key, uint32(number))
	l.count(source, e.ending, 1)
	l.pending += outcomeBytes
	if len(b.outcomes) == 1 || b.outcomes[len(b.outcomes)-2].TurnID != outcome.TurnID {
		l.pending += len(outcome.TurnID)
	}
}

// Has reports whether an event is remembered.
func (l *Ledger) Has(key keyindex.Key) bool {
	_, ok := l.index.Get(key)
	return ok
}

func (l *Ledger) endingOf(key keyindex.Key) ending {
	if low, ok := l.index.Get(key); ok {
		return endings[l.entry(l.widen(low)).ending]
	}
	return ending{}
}

// Retracted reports whether an event is remembered as deleted by its sender.
func (l *Ledger) Retracted(key keyindex.Key) bool {
	return l.endingOf(key).reason == event.ReasonRetracted
}

// Disposition returns how an event is remembered to have ended, or "".
func (l *Ledger) Disposition(key keyindex.Key) event.Disposition { return l.endingOf(key).disposition }

// Outcome returns the outcome of an event, or nil if it is not kept.
func (l *Ledger) Outcome(key keyindex.Key) (*Outcome, error) {
	low, ok := l.index.Get(key)
	number := l.widen(low)
	if !ok || number < l.marks.Outcomes {
		return nil, nil
	}
	b := l.block(number)
	outcomes := b.outcomes
	if b.stored {
		if l.lastRead.outcomes == nil || l.lastRead.block != number/blockEntries {
			read, err := l.readOutcomes(b, number/blockEntries)
			if err != nil {
				return nil, err
			}
			l.lastRead = outcomesRecord{number / blockEntries, read}
		}
		outcomes = l.lastRead.outcomes
	}
	outcome := outcomes[number%blockEntries]
	outcome.setEnding(l.entry(number).ending)
	return &outcome, nil
}

// Pending estimates the bytes that Seal would write.
func (l *Ledger) Pending() int { return l.pending }

// Busy reports whether there are records to delete.
func (l *Ledger) Busy() bool { return l.pool.Stale() > 0 }

// Seal appends the writes that store the new outcomes and delete expired
// blocks. It changes the tables, so it comes before the log is sealed.
func (l *Ledger) Seal(writes []storage.Write) []storage.Write {
	for number := max(l.saved, l.marks.Keys); number < l.marks.Next; number++ {
		b, i := l.block(number), number%blockEntries
		if len(b.entries) < blockEntries {
			// A row of an earlier block is overwritten, so none is ever deleted.
			l.open.Put(i, openRow{number, b.entries[i], b.outcomes[i]}, table.Never)
		} else if !b.stored {
			writes = l.storeBlock(writes, b, number/blockEntries)
		}
	}
	writes = l.sealRewritten(writes)
	l.saved, l.pending = l.marks.Next, 0
	l.pool.Sweep(sweepLimit, func(slot keypool.Slot) {
		writes = append(writes, storage.Write{Key: l.pool.Key(slot)}, storage.Write{Key: outcomesKey(slot)})
	})
	return writes
}

func outcomesKey(slot keypool.Slot) string { return fmt.Sprint(outcomesPrefix, slot) }
