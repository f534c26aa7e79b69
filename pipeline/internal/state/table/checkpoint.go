package table

import "slices"

// rewriteBytes is what a checkpoint adds to one commit.
const rewriteBytes = 128 << 10

// A checkpoint writes every row again, a part in each commit, so that the segments
// before it become obsolete.
type checkpoint struct {
	first uint64                  // the segment that it began in
	table int                     // the position of the table that it has reached
	touch func(n int) (done bool) // marks that table's next rows as changed
}

// checkpointDue reports whether most of the log is out of date. The threshold is
// higher if somebody waits for the commit.
func (l *Log) checkpointDue(awaited bool) bool {
	rows, factor := 0, 1
	for _, t := range l.tables {
		rows += t.rows()
	}
	if awaited {
		factor = 2
	}
	return l.entries >= 3*rows+factor*8192 || len(l.segments) >= rows/4+factor*spareSegments/2
}

// advanceCheckpoint marks the checkpoint's next rows as changed, and reports
// whether those were the last.
func (l *Log) advanceCheckpoint() (finished bool) {
	cp := l.checkpoint
	for limit := l.Pending() + rewriteBytes; cp.table < len(l.tables); cp.table++ {
		t := l.tables[cp.table]
		if cp.touch == nil {
			cp.touch = t.touchAll()
		}
		if !cp.touch(max(1, (limit-l.Pending())/t.rowBytes())) {
			return false
		}
		cp.touch = nil
	}
	return true
}

// finishCheckpoint gives up the segments that the checkpoint has made obsolete.
func (l *Log) finishCheckpoint() {
	first := l.checkpoint.first
	for len(l.segments) > 0 && l.segments[0].number < first {
		l.entries -= l.segments[0].entries
		l.retire(l.segments[0])
		l.segments = l.segments[1:]
	}
	l.segments = slices.Clone(l.segments)
	l.span.First, l.checkpoint = first, nil
	if l.compacting {
		l.dropSpares()
	}
}
