package engine

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A user is what the outside world has seen of one database. It knows nothing
// of the engine's state but what its methods answer.
type user struct {
	order    map[event.Ref]int  // in which events were, or may have been, accepted
	accepted map[event.Ref]bool // and answered so
	count    int
	ended    map[event.Ref]event.Outcome

	turns map[string]event.Turn // as last sent
	// attempts has the highest number sent since a turn last ended. A lower max_attempts
	// lowers the number that is sent, and a higher one restores it.
	attempts   map[string]uint32
	turnOf     map[event.Ref]string
	sends      []event.Turn
	interrupts map[string]bool
	erased     map[erasedEvent]bool
	reissued   map[string]bool // turns that had events of an erasure, so that the rest may go again
	done       map[string]bool // the host accepted it
	answered   map[string]bool // and the process that was told so still runs
	rejected   map[string]bool
	failedIn   map[[3]string]map[string]bool // by thread, the turns that have failed

	acceptances int            // the calls that the host has decided to accept
	wronged     map[string]int // for each turn that has failed, the acceptances before its first failure
	flakyUntil  int            // the host counts as flaky until it has made so many acceptances
}

func newUser() *user {
	return &user{
		order: map[event.Ref]int{}, accepted: map[event.Ref]bool{}, ended: map[event.Ref]event.Outcome{},
		turns: map[string]event.Turn{}, attempts: map[string]uint32{}, turnOf: map[event.Ref]string{},
		erased: map[erasedEvent]bool{}, reissued: map[string]bool{},
		interrupts: map[string]bool{}, done: map[string]bool{}, answered: map[string]bool{},
		rejected: map[string]bool{}, failedIn: map[[3]string]map[string]bool{}, wronged: map[string]int{},
	}
}

// ingested notes results, which reached their caller only if answered.
func (u *user) ingested(results []event.IngestResult, answered bool, sent []event.Event) {
	for _, r := range results {
		if r.Disposition == event.Accepted {
			require(!u.accepted[r.Event], "%v is accepted twice", r.Event)
			u.count++
			u.order[r.Event] = u.count
		}
		if r.Disposition != event.Accepted && u.hasOriginal(r.Event, sent) {
			continue // It may be a copy, which says nothing of whether this id is stored.
		}
		require(u.order[r.Event] != 0, "%v is a duplicate of nothing", r.Event)
		u.accepted[r.Event] = u.accepted[r.Event] || answered
	}
}

// hasOriginal reports whether an event with the same Dedupe key was accepted, and
// was received within that key's window.
func (u *user) hasOriginal(ref event.Ref, sent []event.Event) bool {
	e := sent[slices.IndexFunc(sent, func(e event.Event) bool { return e.Ref() == ref })]
	return e.Dedupe.Key != "" && slices.ContainsFunc(sent, func(other event.Event) bool {
		apart := max(e.ReceivedAtMS, other.ReceivedAtMS) - min(e.ReceivedAtMS, other.ReceivedAtMS)
		return other.Dedupe == e.Dedupe && u.order[other.Ref()] != 0 && apart < uint64(e.Dedupe.WindowMS)
	})
}

func (u *user) settle(settled []Settled) {
	for i := range settled {
		o := settled[i].Outcome()
		before, again := u.ended[o.Event]
		require(!again || before.Disposition == event.Dead && slices.Contains(o.Rules, event.RuleRedriven),
			"%v ends as %s, and again as %s", o.Event, before.Disposition, o.Disposition)
		u.ended[o.Event] = o
		u.checkDeath(o)
		checkOwnersRule(o)
		delete(u.attempts, o.TurnID)
	}
}

// checkOwnersRule checks that nothing has undone a rule. Each is named after its action.
func checkOwnersRule(o event.Outcome) {
	by := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(o.Rules, event.OwnerRule(name)) })
	}
	require(!by("drop") || o.Disposition == event.Dropped, "%v is %s against a rule", o.Event, o.Disposition)
	require(!by("context") || o.Disposition == event.Context, "%v is %s against a rule", o.Event, o.Disposition)
	absorbed := slices.Contains(o.Rules, event.RuleAbsorbed) // It ends as its target does.
	require(!by("digest", "outage") || absorbed || o.Disposition != event.Delivered, "%v is delivered against a rule", o.Event)
	filtered := slices.ContainsFunc(o.Deferred, func(r event.Reason) bool {
		return r == event.ReasonNoise || r == event.ReasonHabituated || r == event.ReasonRateLimited
	})
	require(!by("background", "actionable", "interactive") || absorbed || !filtered, "%v is put off for %v against a rule", o.Event, o.Deferred)
}

func threadKey(e *event.Event) [3]string {
	return [3]string{e.Source, e.Conversation, *cmp.Or(e.Thread, new(""))}
}

// receive checks a turn that has reached the host.
func (u *user) receive(turn event.Turn, interrupt bool) {
	require(!u.answered[turn.ID], "%s is sent again, though its acceptance was not lost in a crash", turn.ID)
	u.checkNotErased(turn)
	if before, ok := u.turns[turn.ID]; ok {
		require(turn.Attempt <= u.attempts[turn.ID]+1, "%s skips from attempt %d to %d", turn.ID, u.attempts[turn.ID], turn.Attempt)
		before.Attempt = turn.Attempt
		require(reflect.DeepEqual(before, turn), "%s has changed:\n%+v\n%+v", turn.ID, before, turn)
	}
	u.attempts[turn.ID] = max(u.attempts[turn.ID], turn.Attempt)
	for _, e := range slices.Concat(turn.Events, turn.Context) {
		other, ok := u.turnOf[e.Ref()]
		require(!ok || other == turn.ID || u.reissued[other], "%v is in %s and in %s", e.Ref(), other, turn.ID)
		u.turnOf[e.Ref()] = turn.ID
	}
	for i := range turn.Events {
		require(turn.Lane == event.LaneDigest || turn.Events[i].Source == turn.Events[0].Source, "%s mixes sources", turn.ID)
	}
	u.turns[turn.ID], u.sends, u.interrupts[turn.ID] = turn, append(u.sends, turn), interrupt
}

func (u *user) answer(turn event.Turn, answer event.Answer) {
	if answer.Status == event.StatusAccepted {
		u.done[turn.ID], u.answered[turn.ID] = true, true
	}
}

// checkBalance checks that accepted = settled + pending, and that no event
// which was answered as accepted is unknown.
func (u *user) checkBalance(s *State) event.Stats {
	stats := s.Stats()
	require(stats.Accepted == stats.Outcomes.Total()+stats.Held.Total()+stats.Expired+stats.Forgotten, "the counts do not add up: %+v", stats)
	known := uint64(0)
	for ref := range u.order {
		if s.Known(s.root.seed.Key(ref)) {
			known++
		} else {
			require(!u.accepted[ref], "%v was accepted, and is lost", ref)
		}
	}
	require(known == stats.Accepted, "%d events are counted as accepted, but %d of this user's are known", stats.Accepted, known)
	return stats
}

func (u *user) checkEnd(s *State) {
	stats := u.checkBalance(s)
	require(stats.Held.Total() == 0, "the engine is idle with events pending: %+v", stats.Held)
	redriven := map[string]bool{}
	wasRedriven, inStorm := map[event.Ref]bool{}, map[event.Ref]bool{}
	for ref := range u.order {
		x, err := s.Inspector.Explain(ref)
		require(err == nil && s.Err == nil, "explaining %v: %v %v", ref, err, s.Err)
		o := x.Outcome
		if o == nil {
			require(!u.accepted[ref], "%v has no outcome", ref)
			continue
		}
		require(x.Why != "", "%v has no reason: %+v", ref, o)
		if slices.Contains(o.Rules, event.RuleRedriven) {
			redriven[o.TurnID] = true
		}
		inStorm[ref] = slices.Contains(o.Rules, event.RuleStorm)
		wasRedriven[ref] = slices.Contains(o.Rules, event.RuleRedriven)
		if told, ok := u.ended[ref]; ok && !redriven[o.TurnID] {
			require(told.Disposition == o.Disposition && told.Reason == o.Reason && (told.TurnID == o.TurnID || o.TurnID == event.ErasedTurnID || u.reissued[told.TurnID]),
				"%v was told as %+v, and is explained as %+v", ref, told, *o)
		}
		turn, sent := u.turnOf[ref]
		if o.TurnID == event.ErasedTurnID {
			if !sent {
				continue // an absorbed edit, whose turn is no longer known
			}
			o.TurnID = turn
		}
		switch o.Disposition {
		case event.Delivered, event.Digest:
			require(u.done[o.TurnID], "%v is %s in %s, which the host never accepted", ref, o.Disposition, o.TurnID)
			require(turn == o.TurnID || slices.Contains(o.Rules, event.RuleAbsorbed), "%v was not in %s", ref, o.TurnID)
		case event.Dropped:
			require(!sent || slices.Contains(o.Rules, event.RuleErased), "%v is dropped, but was in %s", ref, turn)
		}
	}
	u.checkThreads(inStorm)
	u.checkOrder(wasRedriven, inStorm)
}

// checkThreads checks that only a digest or a storm's turn mixes threads.
func (u *user) checkThreads(inStorm map[event.Ref]bool) {
	for _, turn := range u.sends {
		for i := range turn.Events {
			e, first := &turn.Events[i], &turn.Events[0]
			require(turn.Lane == event.LaneDigest || threadKey(e) == threadKey(first) || inStorm[e.Ref()] && inStorm[first.Ref()],
				"%s mixes threads", turn.ID)
		}
	}
}

// checkOrder checks that one sender's events in one thread reached the host in
// order, and that no turn was sent again after a later one.
func (u *user) checkOrder(wasRedriven, inStorm map[event.Ref]bool) {
	type line struct {
		thread [3]string
		sender string
	}
	latest, latestTurn := map[line]int{}, map[line]string{}
	for _, turn := range u.sends {
		// A redrive is known by its events, since an erasure may give their turn another id.
		redriven := slices.ContainsFunc(turn.Events, func(e event.Event) bool { return wasRedriven[e.Ref()] })
		if turn.Lane == event.LaneDigest || u.interrupts[turn.ID] || redriven || inStorm[turn.Events[0].Ref()] {
			continue
		}
		within := map[line]int{}
		for i := range turn.Events {
			e := &turn.Events[i]
			l, n := line{threadKey(e), e.Sender.ID}, u.order[e.Ref()]
			require(n > within[l] && (n > latest[l] || latestTurn[l] == turn.ID || u.reissued[latestTurn[l]]), "%v in %s is out of order, after %s", e.Ref(), turn.ID, latestTurn[l])
			within[l], latest[l], latestTurn[l] = n, max(n, latest[l]), turn.ID
		}
	}
}
