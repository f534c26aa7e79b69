package ledger

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	keysPrefix     = "keys/"
	outcomesPrefix = "fates/" // as format 1 named them
	entryBytes     = 23
)

// A keysRecord is the entries of a block. They have a fixed width, because
// reading them is most of the time that a start takes.
type keysRecord struct {
	block  uint64
	packed []byte
}

func (r *keysRecord) Fields(c *record.Coder) {
	record.Uint(c, &r.block)
	record.Bytes(c, &r.packed)
	c.Require(len(r.packed) == blockEntries*entryBytes)
}

func pack(entries []entry) []byte {
	le, packed := binary.LittleEndian, make([]byte, 0, len(entries)*entryBytes)
	for _, e := range entries {
		packed = le.AppendUint64(packed, uint64(e.at))
		for _, word := range e.key {
			packed = le.AppendUint32(packed, word)
		}
		packed = append(le.AppendUint16(packed, e.source), e.ending)
	}
	return packed
}

func unpack(packed []byte) []entry {
	le, entries := binary.LittleEndian, make([]entry, blockEntries)
	for i := range entries {
		if p := packed[i*entryBytes:]; int(p[22]) < len(endings) {
			key := [3]uint32{le.Uint32(p[8:]), le.Uint32(p[12:]), le.Uint32(p[16:])}
			entries[i] = entry{int64(le.Uint64(p)), key, le.Uint16(p[20:]), p[22]}
		}
	}
	return entries
}

// An outcomesRecord is the outcomes of a block. The events of one turn settle
// together, so its id is stored for the first of them only.
type outcomesRecord struct {
	block    uint64
	outcomes []Outcome
}

func (r *outcomesRecord) Fields(c *record.Coder) {
	record.Uint(c, &r.block)
	var turnID string
	record.Slice(c, &r.outcomes, func(o *Outcome) {
		same := o.TurnID == turnID
		record.Bool(c, &same)
		if same {
			o.TurnID = ""
		}
		o.Fields(c)
		if same {
			o.TurnID = turnID
		}
		turnID = o.TurnID
	})
	c.Require(len(r.outcomes) == blockEntries)
}

func (l *Ledger) storeBlock(writes []storage.Write, b *block, number uint64) []storage.Write {
	b.slot = l.pool.Take()
	writes = append(writes,
		storage.Write{Key: l.pool.Key(b.slot), Value: l.coder.Append(nil, &keysRecord{number, pack(b.entries)})},
		storage.Write{Key: outcomesKey(b.slot), Value: l.coder.Append(nil, &outcomesRecord{number, b.outcomes})},
	)
	clear(b.outcomes)
	b.stored, b.outcomes, l.spare = true, nil, b.outcomes[:0]
	return writes
}

func (l *Ledger) readOutcomes(b *block, number uint64) ([]Outcome, error) {
	if outcomes := l.rewritten[number]; outcomes != nil {
		return outcomes, nil
	}
	value, err := l.store.Get(outcomesKey(b.slot))
	if err != nil {
		return nil, err
	}
	var r outcomesRecord
	if _, err := l.coder.Next(value, &r); err != nil || r.block != number {
		return nil, fmt.Errorf("%w: %s", record.ErrDamaged, outcomesKey(b.slot))
	}
	return r.outcomes, nil
}

// Load reads the keys of every block, and builds the index and the tally. The
// outcomes of a damaged block are forgotten, which blocks nothing.
func (l *Ledger) Load() error {
	m := l.marks
	first, full := m.Keys/blockEntries, m.Next/blockEntries
	l.blocks = make([]*block, (m.Next+blockEntries-1)/blockEntries-first)
	err := l.store.Scan(keysPrefix, func(key string, value []byte) error {
		slot, ok := l.pool.Slot(key)
		if !ok {
			return nil
		}
		l.pool.Found(slot)
		var r keysRecord
		switch _, err := l.coder.Next(value, &r); {
		case err != nil:
			l.damaged = append(l.damaged, slot)
		case r.block >= first && r.block < full:
			l.blocks[r.block-first] = &block{entries: unpack(r.packed), slot: slot, stored: true}
		default:
			l.pool.Retire(slot)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, b := range l.blocks {
		if b == nil {
			l.blocks[i] = l.fromRows(first + uint64(i))
		}
	}
	l.restoreSources()
	for number := m.Keys; number < m.Next; number++ {
		e := l.entry(number)
		if e.ending != lost {
			l.index.Put(e.key, uint32(number))
		}
		if number >= m.Outcomes {
			l.count(e.source, e.ending, 1)
		}
	}
	return nil
}

// fromRows builds a block that has no record from whatever rows it has.
func (l *Ledger) fromRows(number uint64) *block {
	size := min(blockEntries, l.marks.Next-number*blockEntries)
	b := &block{entries: make([]entry, size), outcomes: make([]Outcome, size)}
	for i := range size {
		outcome := number*blockEntries + i
		if row := l.open.Get(i, 0); row != nil && row.number == outcome {
			b.entries[i], b.outcomes[i] = row.entry, row.outcome
		} else if size < blockEntries && outcome >= l.marks.Keys {
			l.lostRows++
			l.open.Put(i, openRow{number: outcome}, table.Never) // so that no later load counts it again
		}
	}
	return b
}

// LostRows counts the ledger's rows that Load should have found in the log, and did not.
func (l *Ledger) LostRows() int { return l.lostRows }

// Verify reads every record of outcomes, and lists what is damaged.
func (l *Ledger) Verify() (problems []string, err error) {
	if l.lost > 0 {
		problems = append(problems, fmt.Sprintf("%d outcomes under %s are damaged, so their events are no longer known as duplicates", l.lost, keysPrefix))
	}
	for i, b := range l.blocks {
		if !b.stored {
			continue
		}
		if _, err := l.readOutcomes(b, l.marks.Keys/blockEntries+uint64(i)); errors.Is(err, record.ErrDamaged) {
			problems = append(problems, outcomesKey(b.slot)+" is damaged, so its events cannot be explained")
		} else if err != nil {
			return nil, err
		}
	}
	return problems, nil
}
