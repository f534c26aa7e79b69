package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A dead letter of strays is closed at either of these, so that it can be shown
// in one frame and redriven in one commit.
const (
	strayEvents = 1000
	strayBytes  = 1 << 20
)

// A Repair is what a load made of a damaged log.
type Repair struct {
	Damage string
	Dead   int // events that it could not place
}

// A trace is what a stored body tells of its event.
type trace struct {
	key                  keyindex.Key
	size                 uint32
	conversation, thread uint64
	source               uint64
	unacked              bool
}

func (s *State) traceOf(e *event.Event) trace {
	size, _ := eventjson.Check(e) // It passed at ingest.
	n := s.Seed.Names(e)
	return trace{s.Seed.Key(e.Ref()), uint32(size), n.Conversation, n.Thread, n.Source, s.Policy.Source(e.Source).AckLater}
}

// repair stands in for restore when the log is damaged. The bodies and the ledger
// are stored apart from the log, so they can vouch for its rows. A batch that
// agrees with them goes on, and any other event that has not ended is a stray.
// This changes only memory: see [Engine.saveRepair].
func (s *State) repair() error {
	s.repaired = &Repair{Damage: strings.Join(s.Log.Damage(), "; ")}
	s.Clock = work.Clock{Now: s.root.now, Wall: s.root.now - s.root.skew}
	traces := map[uint64]trace{}
	if err := s.Bodies.Rebuild(func(number uint64, e *event.Event) { traces[number] = s.traceOf(e) }); err != nil {
		return err
	}
	deleted := s.Set.Salvage(s.examiner(traces))
	if err := s.restore(maps.Keys(traces)); err != nil {
		return err
	}
	for number := range s.Set.Bodies {
		delete(traces, number)
	}
	if s.deadLetterStrays(traces); s.Err != nil {
		return s.Err
	}

	if accounted(s.Stats()) < s.root.counts.Accepted {
		s.writeOff(deleted)
	}
	counted := accounted(s.Stats())
	if counted < s.root.counts.Accepted {
		return &lostEvents{s.repaired.Damage, s.root.counts.Accepted - counted}
	}
	s.root.counts.Accepted = counted // An event whose outcome was lost may be taken up a second time.
	return nil
}

// examiner returns a test of batches, which gives each body, and each place that
// has room for only one, to the first batch that passes.
func (s *State) examiner(traces map[uint64]trace) func(*work.Batch, []*work.Item) bool {
	type position struct {
		place work.Place
		name  uint64
	}
	taken, bodies := map[position]bool{}, map[uint64]bool{}
	return func(b *work.Batch, items []*work.Item) bool {
		name, sole := nameInPlace(b)
		if sole && taken[position{b.Place, name}] || items[0].Rules.Has(work.Absorbed) {
			return false
		}
		for _, it := range items {
			t, stored := traces[it.Body]
			if !stored || bodies[it.Body] || t.key != it.Key || !it.Is(work.Settled) && s.Ledger.Has(it.Key) || !belongs(it, t, b) {
				return false
			}
		}
		for _, it := range items {
			bodies[it.Body] = true
		}
		taken[position{b.Place, name}] = true
		return true
	}
}

// nameInPlace returns the name under which a batch's place keeps it, if that place
// keeps only one batch for each.
func nameInPlace(b *work.Batch) (name uint64, sole bool) {
	switch b.Place {
	case work.Ingress, work.Digest:
		return 0, true
	case work.Buffer:
		return b.Peek().Key, true
	case work.Cadence, work.Ambient, work.Early:
		return b.Thread, true
	default:
		return 0, false
	}
}

// belongs reports whether the stages could have put an item in a batch. Above all,
// no event may skip the gate, or reach the host in another's conversation.
func belongs(it *work.Item, t trace, b *work.Batch) bool {
	place := b.Place
	if place == work.Dead && b.Peek().Origin == work.Turn {
		place = work.Turn // where a redrive would put it
	}
	switch {
	case it.Rules.Has(work.Unreadable) && b.Place != work.Dead:
		return false // It may be a stray of a repair that was cut short.
	case it.Rules.Has(work.Absorbed):
		return place != work.Ingress
	case it.Is(work.Erased):
		return place == work.Turn || place == work.Context // Its body names no conversation, and it is never sent.
	case place == work.Early:
		return it.Is(work.Copy)
	case place == work.Ambient, place == work.Context:
		return it.Is(work.Settled) && t.conversation == b.Conversation
	case it.Is(work.Settled):
		return false
	case place == work.Ingress, place == work.Dead:
		return true
	case place == work.Digest, place == work.Turn && b.Lane == work.DigestLane:
		return len(it.Deferred()) > 0
	case storm.Gathered(&it.History) && storm.Thread(t.source, b.Lane) == b.Thread:
		return place != work.Buffer
	default:
		return t.thread == b.Thread && (place == work.Buffer || it.Score() >= 0)
	}
}

// deadLetterStrays makes dead letters of the bodies that no item refers to, in the order
// of their arrival, and releases those of events that are known to have ended.
func (s *State) deadLetterStrays(traces map[uint64]trace) {
	var b *work.Batch
	bytes := 0
	closeLetter := func() {
		s.dead.Add(b, event.ReasonMaxAttempts, "unreadable queue record")
		b, bytes = nil, 0
	}
	for _, number := range slices.Sorted(maps.Keys(traces)) {
		t := traces[number]
		if s.Known(t.key) {
			s.Bodies.Release(number, s.Clock.Now)
			continue
		}
		it := &work.Item{Key: t.key, Body: number, Size: t.size, At: s.Clock.Now, History: work.History{Rules: work.Unreadable}}
		if t.unacked {
			it.Flags = work.Unacked
		}
		if b == nil {
			b = s.Set.New(work.Ingress, 0, 0)
		}
		s.Set.Add(it)
		s.Set.Append(b, it)
		s.repaired.Dead++
		if bytes += int(t.size); b.Len() == strayEvents || bytes >= strayBytes {
			closeLetter()
		}
	}
	if b != nil {
		closeLetter()
	}
}

// writeOff ends as dead the events of which only a deleted item is left, because
// their bodies are damaged too. With nothing to redrive, they get no dead letter.
func (s *State) writeOff(deleted []*work.Item) {
	outcome := ledger.Outcome{Disposition: event.Dead, Reason: event.ReasonMaxAttempts, AtMS: uint64(s.Clock.Wall)}
	outcome.History.Rules = work.Unreadable
	for _, it := range deleted {
		if !it.Is(work.Settled) && !s.Known(it.Key) {
			s.Ledger.Add(it.Key, s.Ledger.Source(""), outcome, s.Clock.Now)
			s.repaired.Dead++
		}
	}
}

// saveRepair writes the whole of a repaired state, in as many commits as it takes.
// If that is cut short, the next load repairs what it finds.
func (e *Engine) saveRepair(ctx context.Context) error {
	s := e.state
	if err := s.reader.verifyStore(); err != nil {
		return err
	}
	// A turn that is with the host may no longer be what was sent.
	e.deliveries.Forget(e.database)
	s.effects.Repair = s.repaired
	for s.Log.Rewrite(); s.Log.Busy(); {
		if err := e.commit(ctx, false); err != nil {
			return err
		}
	}
	return nil
}
