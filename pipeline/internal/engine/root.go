package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A root is the part of the state that is kept in the head record.
type root struct {
	seed work.Seed
	// now is the latest [work.Clock].Now, and skew is the total time by which the
	// machine's clock has been set back.
	now, skew            int64
	log                  table.Span
	ledger               ledger.Marks
	body, order, silence uint64 // the counters that number bodies, batches and silences
	counts               ingress.Counts
	health               health.Monitor
	recent               recent.Marks
	lines                backlog.KeptLines
	compaction           backlog.Compaction
}

func (r *root) Fields(c *record.Coder) {
	record.Uint(c, &r.seed)
	record.Int(c, &r.now)
	record.Int(c, &r.skew)
	r.log.Fields(c)
	r.ledger.Fields(c)
	record.Uint(c, &r.body)
	record.Uint(c, &r.order)
	record.Uint(c, &r.silence)
	record.Uint(c, &r.counts.Accepted)
	record.Uint(c, &r.counts.Duplicates)
	r.health.Fields(c)
	r.recent.Fields(c)
	r.lines.Fields(c)
	r.compaction.Fields(c)
	r.health.Flakiness.Fields(c)
}

// SameNamespace reports whether two heads' roots come from one namespace.
func SameNamespace(a, b []byte) bool {
	var c record.Coder
	var x, y root
	_, _ = c.Next(a, &x) // One that is empty or damaged has no seed.
	_, _ = c.Next(b, &y)
	return x.seed == y.seed
}

// Accepted returns how many events the namespace of a head's root has ever accepted.
func Accepted(stored []byte) uint64 {
	var r root
	_, _ = new(record.Coder).Next(stored, &r) // One that is empty has accepted none.
	return r.counts.Accepted
}
