// Package budget counts what the agent is given each day, and holds that to the
// owner's daily budget.
//
// A turn is charged just before its first delivery, when its size is known. One that
// does not fit joins the digest. A digest that does not fit waits, and gathers more
// meanwhile. So nothing is dropped.
package budget

import (
	"slices"
	"sort"

	"github.com/tinyhumansai/tinyeventqueues/internal/tokencount"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	digests "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/digest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// largestDigest is the most events that a digest takes when digests are scarce.
	largestDigest = 10_000
	minuteMS      = 60_000
)

// A Keeper keeps the day's accounts.
type Keeper struct {
	*backlog.Backlog
	lanes  *lanes.Lanes
	digest *digests.Digest

	days    *table.Map[day, *day] // one row
	sources *table.Map[source, *source]
}

// New returns a keeper that has charged nothing.
func New(b *backlog.Backlog, l *lanes.Lanes, d *digests.Digest) *Keeper {
	return &Keeper{Backlog: b, lanes: l, digest: d, days: table.NewMap[day](128), sources: table.NewMap[source](576)}
}

// Tables returns the tables to save.
func (s *Keeper) Tables() (days, sources table.Table) { return s.days, s.sources }

// today returns the present day. A new one is stored only when a turn is charged.
func (s *Keeper) today() day {
	var d day
	if stored := s.days.Get(0, s.Clock.Now); stored != nil {
		d = *stored
	}
	if s.Clock.Now >= d.end {
		d = d.next(s.Policy, s.Clock)
	}
	return d
}

func (s *Keeper) limit() event.Cost {
	b := s.Policy.Attention.Budget
	return event.Cost{Turns: b.TurnsPerDay, Tokens: b.TokensPerDay}
}

// Charge charges a turn that is about to be sent for the first time, and reports
// whether it may go. If not, the turn has been moved out of the way.
func (s *Keeper) Charge(b *work.Batch, turn *event.Turn) bool {
	if b.Is(work.Charged) { // The turn was charged for an earlier call, which found no host.
		return true
	}
	d, limit, p, tokens := s.today(), s.limit(), s.priorityOf(b, turn), uint64(tokencount.Of(turn.Summary))
	tooLarge := limit.Tokens > 0 && tokens > limit.Tokens
	switch {
	case d.affords(limit, p, tokens, s.Clock.Now):
		if p == digest && limit != (event.Cost{}) && s.putImportantFirst(b, turn) {
			s.lanes.Delay(b, 0) // It is summarized again.
			return false
		}
	case p != digest:
		s.moveToDigest(b)
		return false
	case tooLarge && b.Len() > 1:
		s.lanes.Delay(s.lanes.Cut(b, b.Len()/2), 0)
		return false
	case tooLarge && d.budgeted.Turns == 0: // No day could afford this one event, so it takes all of one.
	default:
		s.lanes.Delay(b, s.nextDigestAt(&d, tokens))
		return false
	}
	b.Flags |= work.Charged
	s.record(d, p, turn, tokens)
	return true
}

func (s *Keeper) priorityOf(b *work.Batch, turn *event.Turn) priority {
	switch {
	case b.Lane == work.DigestLane:
		return digest
	case slices.ContainsFunc(turn.Events, func(e event.Event) bool { return policy.IsPerson(&e) }) || s.hasCriticalAlert(b):
		return exempt
	case b.Lane == work.Background:
		return ordinary
	default:
		return important
	}
}

func (s *Keeper) hasCriticalAlert(b *work.Batch) bool {
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		if e := s.Edited(it); e != nil && s.Analysis(it, e).Reading(s.Policy.Lexicon).IsCriticalAlert() {
			return true
		}
	}
	return false
}

func (s *Keeper) moveToDigest(b *work.Batch) {
	s.lanes.Remove(b)
	s.ReturnContext(b)
	s.Set.Update(b, largestDigest, func(h *work.History) {
		h.Note(event.RuleBudget)
		h.Defer(event.ReasonOverBudget)
	})
	s.Set.Join(s.digest.Batch(s.Clock.Now), b)
}

// nextDigestAt returns the first minute at which a digest fits, or else the day's end.
func (s *Keeper) nextDigestAt(d *day, tokens uint64) int64 {
	at := func(minutes int) int64 { return s.Clock.Now + int64(minutes)*minuteMS }
	left := int((d.end-s.Clock.Now)/minuteMS) + 1
	return min(d.end, at(sort.Search(left, func(minutes int) bool { return d.affords(s.limit(), digest, tokens, at(minutes)) })))
}

// DigestWake returns when the next digest is due, and the budget has room for it.
func (s *Keeper) DigestWake() int64 {
	due := s.digest.Wake(s.Policy, s.Clock)
	switch {
	case due == work.Never || s.limit() == event.Cost{}:
		return due
	case s.lanes.Backlog(work.DigestLane) > 0: // More events join the next while this one waits.
		return work.Never
	}
	return max(due, s.nextDigestAt(new(s.today()), 1))
}

// ReleaseDigest returns the events of a digest that is due, or nil. While the budget
// is short, it takes all that wait, and not just digest.max_items.
func (s *Keeper) ReleaseDigest() *work.Batch {
	if s.DigestWake() > s.Clock.Now {
		return nil
	}
	items := int(s.Policy.Digest.MaxItems)
	if d := s.today(); !d.affords(s.limit(), ordinary, 1, s.Clock.Now) {
		items = largestDigest
	}
	return s.digest.Release(s.Policy, s.Clock, items)
}
