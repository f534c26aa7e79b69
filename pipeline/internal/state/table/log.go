package table

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Prefix starts the key of every segment.
const Prefix = "state/"

const (
	segmentBytes = 256 << 10 // a segment is closed once it is this large
	// pruneEveryMS spares most steps a look at every table.
	pruneEveryMS = 100
)

// A Span is the segments that hold the state, from First up to Next. It is
// kept in the head record, so it moves in the same commit as they do.
type Span struct{ First, Next uint64 }

// Fields implements [record.Value].
func (s *Span) Fields(c *record.Coder) {
	record.Uint(c, &s.First)
	record.Uint(c, &s.Next)
	c.Require(s.First <= s.Next)
}

// A Log saves tables as numbered segments of changed rows. When most of it is
// out of date, a checkpoint writes every row again, a part in each commit, and
// the segments before it become obsolete.
type Log struct {
	span     *Span
	tables   []Table // a table's position is part of the stored format
	pool     *keypool.Pool
	segments []segment // those of span
	entries  int       // in segments
	pending  int
	coder    record.Coder
	scratch  []byte
	pruneAt  int64
	damage   []string
	lostRows int

	checkpoint   *checkpoint    // nil unless one is under way
	compacting   bool           // see [Log.StartCompaction]
	spare        []keypool.Slot // small obsolete segments, which are kept to be overwritten
	largestStale int            // the bytes of the largest segment that waits to be deleted
}

type segment struct {
	number  uint64
	entries int
	slot    keypool.Slot
	bytes   int
}

// Fields visits the header that starts a stored segment.
func (s *segment) Fields(c *record.Coder) {
	record.Uint(c, &s.number)
	record.Int(c, &s.entries)
}

// A change is one entry of a segment.
type change struct {
	table   uint8
	key     uint64
	present bool
	value   record.Value
	tables  []Table // to decode into
}

func (ch *change) Fields(c *record.Coder) {
	record.Uint(c, &ch.table)
	record.Uint(c, &ch.key)
	record.Bool(c, &ch.present)
	if c.Decoding() {
		ch.value = nil
		switch {
		case int(ch.table) >= len(ch.tables):
			c.Require(false)
		case ch.present:
			ch.value = ch.tables[ch.table].load(ch.key)
			c.Require(ch.value != nil)
		default:
			ch.tables[ch.table].unload(ch.key)
		}
	}
	if ch.value != nil {
		ch.value.Fields(c)
	}
}

// NewLog returns the log of tables. Unless span is empty, call Load next.
func NewLog(span *Span, tables ...Table) *Log {
	l := &Log{span: span, tables: tables, pool: keypool.New(Prefix)}
	for _, t := range tables {
		t.meter(&l.pending)
	}
	return l
}

// Pending estimates the bytes that Seal would write for the changes so far.
func (l *Log) Pending() int { return l.pending }

// Busy reports whether the log has upkeep left for another commit.
func (l *Log) Busy() bool { return l.checkpoint != nil || l.pool.Stale() > 0 }

// Prune frees the memory of expired rows.
func (l *Log) Prune(now int64) {
	if now < l.pruneAt {
		return
	}
	l.pruneAt = now + pruneEveryMS
	for _, t := range l.tables {
		if m, ok := t.(interface{ prune(int64) }); ok {
			m.prune(now)
		}
	}
}

// Seal appends the writes that save every change, and moves the span. Awaited
// says that somebody waits for the commit.
func (l *Log) Seal(writes []storage.Write, awaited bool) []storage.Write {
	if l.checkpoint == nil && !l.compacting && l.checkpointDue(awaited) {
		l.checkpoint = &checkpoint{first: l.span.Next}
	}
	finished := l.checkpoint != nil && l.advanceCheckpoint()

	entries, stale := 0, l.pool.Stale()
	closeSegment := func() {
		s := segment{number: l.span.Next, entries: entries, slot: l.takeSlot(), bytes: len(l.scratch)}
		value := append(l.coder.Append(make([]byte, 0, len(l.scratch)+24), &s), l.scratch...)
		writes = append(writes, storage.Write{Key: l.pool.Key(s.slot), Value: value})
		l.segments = append(l.segments, s)
		l.span.Next++
		l.entries += entries
		l.scratch, entries = l.scratch[:0], 0
	}
	var ch change
	report := func(key uint64, value record.Value) {
		ch.key, ch.value, ch.present = key, value, value != nil
		l.scratch = l.coder.Append(l.scratch, &ch)
		entries++
		if len(l.scratch) >= segmentBytes {
			closeSegment()
		}
	}
	for i, t := range l.tables {
		ch.table = uint8(i)
		t.save(report)
	}
	l.pending = 0
	if entries > 0 {
		closeSegment()
	}

	overwrote := l.pool.Stale() < stale
	if finished {
		l.finishCheckpoint()
	}
	if awaited && overwrote && !l.compacting {
		return writes // Busy commits use the obsolete segments up, which is cheaper than deleting them.
	}
	return l.sweep(writes)
}
