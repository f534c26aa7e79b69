package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An orphan is a stored event that has not ended, and that no batch refers to any more.
// A dead letter of orphans is closed at either of these limits, so that it can be shown
// in one frame and redriven in one commit.
const (
	orphanEvents = 1000
	orphanBytes  = 1 << 20
)

// A Repair is what a load made of a damaged log.
type Repair struct {
	Damage string
	Dead   int // events that it could not place
}

// A bodyInfo is what a stored body says about its event.
type bodyInfo struct {
	key                  keyindex.Key
	size                 uint32
	conversation, thread uint64
	source               uint64
	unacked              bool
}

func (s *State) infoOf(e *event.Event) bodyInfo {
	size, _ := eventjson.Check(e) // It passed at ingest.
	n := s.Seed.Names(e)
	return bodyInfo{s.Seed.Key(e.Ref()), uint32(size), n.Conversation, n.Thread, n.Source, s.Policy.Source(e.Source).AckLater}
}

// repair stands in for restore when the log is damaged. The bodies and the ledger
// are stored apart from the log, so its rows can be checked against them. A batch that
// agrees with them goes on, and any other event that has not ended becomes a dead letter.
// This changes only memory: see [Engine.saveRepair].
func (s *State) repair() error {
	s.repaired = &Repair{Damage: strings.Join(s.Log.Damage(), "; ")}
	s.Clock = work.Clock{Now: s.root.now, Wall: s.root.now - s.root.skew}
	infos := map[uint64]bodyInfo{}
	if err := s.Bodies.Rebuild(func(number uint64, e *event.Event) { infos[number] = s.infoOf(e) }); err != nil {
		return err
	}
	deleted := s.Set.Salvage(s.batchChecker(infos))
	if err := s.restore(maps.Keys(infos)); err != nil {
		return err
	}
	for number := range s.Set.Bodies {
		delete(infos, number)
	}
	// If every lost row was the ledger's, no item is missing. The bodies that are left are then
	// those of events that have ended, even though the ledger has forgotten some of them.
	lostRows, known := s.Log.LostRows()
	s.deadLetterOrphans(infos, known && lostRows == s.Ledger.LostRows() && len(deleted) == 0)
	if s.Err != nil {
		return s.Err
	}

	if accounted(s.Stats()) < s.root.counts.Accepted {
		s.settleLostAsDead(deleted)
	}
	counted := accounted(s.Stats())
	if counted < s.root.counts.Accepted {
		return &lostEvents{s.repaired.Damage, s.root.counts.Accepted - counted}
	}
	s.root.counts.Accepted = counted // An event whose outcome was lost may be taken up a second time.
	return nil
}

// batchChecker returns a function that reports whether a loaded batch agrees with the
// bodies and the ledger. If two batches claim the same body, or the same position in a
// place that has room for only one, the first that is checked keeps it.
func (s *State) batchChecker(infos map[uint64]bodyInfo) func(*work.Batch, []*work.Item) bool {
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
			info, stored := infos[it.Body]
			if !stored || bodies[it.Body] || info.key != it.Key || !it.Is(work.Settled) && s.Ledger.Has(it.Key) || !belongs(it, info, b) {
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
func belongs(it *work.Item, info bodyInfo, b *work.Batch) bool {
	place := b.Place
	if place == work.Dead && b.Peek().Origin == work.Turn {
		place = work.Turn // where a redrive would put it
	}
	_, shared := storm.LaneOf(info.source, b.Thread)
	switch {
	case it.Rules.Has(work.Unreadable) && b.Place != work.Dead:
		return false // It may be an orphan of a repair that was cut short.
	case it.Rules.Has(work.Absorbed):
		return place != work.Ingress
	case it.Is(work.Erased):
		return place == work.Turn || place == work.Context // Its body names no conversation, and it is never sent.
	case place == work.Early:
		return it.Is(work.Copy)
	case place == work.Ambient, place == work.Context:
		return it.Is(work.Settled) && info.conversation == b.Conversation
	case it.Is(work.Settled):
		return false
	case place == work.Ingress, place == work.Dead:
		return true
	case place == work.Digest, place == work.Turn && b.Lane == work.DigestLane:
		return len(it.Deferred()) > 0
	case storm.Gathered(&it.History) && shared:
		return place != work.Buffer
	default:
		return info.thread == b.Thread && (place == work.Buffer || it.Score() >= 0)
	}
}

// deadLetterOrphans makes dead letters of the bodies that no item refers to, in the order
// of their arrival, and releases those of events that are known to have ended.
func (s *State) deadLetterOrphans(infos map[uint64]bodyInfo, allEnded bool) {
	var b *work.Batch
	bytes := 0
	closeLetter := func() {
		s.dead.Add(b, event.ReasonMaxAttempts, "unreadable queue record")
		b, bytes = nil, 0
	}
	for _, number := range slices.Sorted(maps.Keys(infos)) {
		info := infos[number]
		if allEnded || s.Known(info.key) {
			s.Bodies.Release(number, s.Clock.Now)
			continue
		}
		it := &work.Item{Key: info.key, Body: number, Size: info.size, At: s.Clock.Now, History: work.History{Rules: work.Unreadable}}
		if info.unacked {
			it.Flags = work.Unacked
		}
		if b == nil {
			b = s.Set.New(work.Ingress, 0, 0)
		}
		s.Set.Add(it)
		s.Set.Append(b, it)
		s.repaired.Dead++
		bytes += int(info.size)
		if b.Len() == orphanEvents || bytes >= orphanBytes {
			closeLetter()
		}
	}
	if b != nil {
		closeLetter()
	}
}

// settleLostAsDead ends the events of which only a deleted item is left, because
// their bodies are damaged too. With nothing to redrive, they get no dead letter.
func (s *State) settleLostAsDead(deleted []*work.Item) {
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
