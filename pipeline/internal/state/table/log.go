package table

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Prefix starts the key of every segment.
const Prefix = "state/"

const (
	segmentBytes = 256 << 10 // a segment is closed once it is this large
	rewriteBytes = 128 << 10 // what a checkpoint adds to one commit
	// One commit deletes at most so many obsolete segments, and about so many bytes. A
	// backend overwrites what it deletes, and a person's message may be waiting meanwhile.
	sweepLimit = 128
	sweepBytes = 256 << 10
	// A few small obsolete segments are left for later commits to overwrite,
	// which is cheaper than deleting them.
	spareSegments = 512
	spareBytes    = 8 << 10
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
	span         *Span
	tables       []Table // a table's position is part of the stored format
	pool         *keypool.Pool
	segments     []segment // those of span
	spare        []keypool.Slot
	largestStale int // the bytes of the largest segment that waits to be deleted
	entries      int // in segments
	pending      int
	coder        record.Coder
	scratch      []byte
	pruneAt      int64

	checkpoint *checkpoint
	damage     []string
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

type checkpoint struct {
	first uint64 // the segment that it began in
	table int
	sweep func(n int) (done bool)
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
	if l.checkpoint == nil && l.checkpointDue(awaited) {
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
		if entries++; len(l.scratch) >= segmentBytes {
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
		l.dropBefore(l.checkpoint.first)
		l.checkpoint = nil
	}
	if awaited && overwrote {
		return writes // Busy commits use the obsolete segments up, which is cheaper than deleting them.
	}
	return l.sweep(writes)
}

// sweep appends the deletions of some obsolete segments.
func (l *Log) sweep(writes []storage.Write) []storage.Write {
	l.pool.Sweep(min(sweepLimit, 1+sweepBytes/max(1, l.largestStale)), func(slot keypool.Slot) {
		writes = append(writes, storage.Write{Key: l.pool.Key(slot)})
	})
	if l.pool.Stale() == 0 {
		l.largestStale = 0
	}
	return writes
}

// checkpointDue reports whether most of the log is out of date. The threshold is
// higher if somebody waits for the commit.
func (l *Log) checkpointDue(awaited bool) bool {
	rows, patience := 0, 1
	for _, t := range l.tables {
		rows += t.rows()
	}
	if awaited {
		patience = 2
	}
	return l.entries >= 3*rows+patience*8192 || len(l.segments) >= rows/4+patience*spareSegments/2
}

// advanceCheckpoint marks the checkpoint's next rows as changed, and reports
// whether those were the last.
func (l *Log) advanceCheckpoint() (finished bool) {
	cp := l.checkpoint
	for limit := l.Pending() + rewriteBytes; cp.table < len(l.tables); cp.table++ {
		t := l.tables[cp.table]
		if cp.sweep == nil {
			cp.sweep = t.sweep()
		}
		if !cp.sweep(max(1, (limit-l.Pending())/t.rowBytes())) {
			return false
		}
		cp.sweep = nil
	}
	return true
}

func (l *Log) dropBefore(first uint64) {
	for len(l.segments) > 0 && l.segments[0].number < first {
		l.entries -= l.segments[0].entries
		l.retire(l.segments[0])
		l.segments = l.segments[1:]
	}
	l.segments = slices.Clone(l.segments)
	l.span.First = first
}

func (l *Log) retire(s segment) {
	if s.bytes <= spareBytes && len(l.spare) < spareSegments {
		l.spare = append(l.spare, s.slot)
	} else {
		l.pool.Retire(s.slot)
		l.largestStale = max(l.largestStale, s.bytes)
	}
}

func (l *Log) takeSlot() keypool.Slot {
	if len(l.spare) == 0 {
		return l.pool.Take()
	}
	slot := l.spare[0]
	l.spare = l.spare[1:]
	return slot
}
