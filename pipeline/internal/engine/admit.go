package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/gate"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// gateNext takes the oldest stored event through the gate.
func (s *State) gateNext() bool {
	if s.ingress == nil {
		return false
	}
	it := s.set.First(s.ingress)
	s.set.Detach(it)
	s.tidy(s.ingress)
	s.effects.Report.Ingested++
	e := s.sound(it)
	if e == nil || isAmendment(e) && s.amend(it, e) {
		return true
	}
	key, early := it.Key, s.early.Take(earlyName(it.Key), s.contextCutoff())
	switch deleted, outdated := s.foretold(early, e); {
	case deleted:
		// It needs a batch only for as long as it takes to retract it.
		s.set.Append(s.set.New(work.Ingress, 0, 0), it)
	case outdated:
		it.Rules |= work.Edited
		s.keepAsContext(it, s.root.seed.Names(e).Conversation)
	default:
		s.admit(it, e)
	}
	if early != nil {
		s.applyEarly(early, key)
	}
	return true
}

// admit applies the gate's rules in order, and buffers the event if it passes.
func (s *State) admit(it *work.Item, e *event.Event) {
	p, n, now := s.policy, s.root.seed.Names(e), s.clock.Now
	drop, followUp := s.gate.Screen(p, e, n, now)
	if drop != "" {
		s.drop(it, drop)
		return
	}
	open := s.buffers.Open(n)
	bursting := open != nil && open.Is(work.Addressed)
	heard := s.hears(it, e, n, followUp, bursting)

	switch {
	case heard && !bursting && e.Sender.Bot && policy.IsChat(e) && !s.gate.BotTurn(p, n, now):
		it.Rules |= work.BotTurns
		s.drop(it, event.ReasonBotLoop)
	case e.Group != "" && !it.Rules.Has(work.Interrupt):
		// Any item of an album may be the one that names the agent.
		if it.Flags |= work.Ungated; heard {
			it.Flags |= work.Heard
		}
		s.buffer(it, e, n)
	case !heard:
		s.keepAsContext(it, n.Conversation)
	default:
		if reason, rules := s.throttle(it, e, n); reason != "" {
			s.spillItem(it, reason, rules)
		} else if it.Rules.Has(work.Interrupt) {
			s.interrupt(it, e, n, open)
		} else {
			s.buffer(it, e, n)
		}
	}
}

// hears reports whether an event is meant for the agent, and notes the rule
// that makes it so if that is not the contract's.
func (s *State) hears(it *work.Item, e *event.Event, n work.Names, followUp, bursting bool) bool {
	plainly := e.Direct || policy.IsAddressed(e) || !policy.IsChat(e)
	switch {
	case gate.IsInterrupt(s.policy, e) && (plainly || followUp || s.hasWork(n)):
		it.Rules |= work.Interrupt
	case plainly:
	case followUp:
		it.Rules |= work.FollowUp
	case bursting && s.policy.Attention.Bursts.Enabled && (e.Kind == event.KindMessage || e.Kind == event.KindReply):
		it.Rules |= work.Burst
	default:
		return false
	}
	return true
}

// hasWork reports whether there is anything for an interrupt to stop.
func (s *State) hasWork(n work.Names) bool {
	return s.lanes.Has(n.Conversation) || s.entries.Has(n.Thread) || s.undecided.has(n.Thread) || s.buffers.Addressed(n.Thread)
}

// throttle returns the reason and the rule that send a heard event to the
// digest, if a silence or a rate limit does.
func (s *State) throttle(it *work.Item, e *event.Event, n work.Names) (event.Reason, work.Rules) {
	p, now := s.policy, s.clock.Now
	if s.silences.Catches(e, s.clock.Wall) {
		return event.ReasonNoise, work.Silenced
	}
	limited := s.gate.Limited(p, n, now)
	// An alarm that happens on the last token is in the same storm as one that
	// finds none, and needs the reserve as much to get past what waits before it.
	if limited && it.Rules.Has(work.Interrupt) && s.gate.Reserve(p, n.Sender, now) ||
		s.gate.Exhausted(p, n, now) && s.scorer.FirstAlarm(p, e, n.Source, now, func() bool { return s.gate.Reserve(p, n.Source, now) }) {
		it.Rules |= work.Reserve
	} else if limited {
		return event.ReasonRateLimited, 0
	}
	return "", 0
}

// spillItem sends one item, with its edits, to the digest.
func (s *State) spillItem(it *work.Item, reason event.Reason, rules work.Rules) {
	for _, it := range s.withEdits(it) {
		it.Rules |= rules
		it.Defer(reason)
	}
	s.set.Append(s.digest.Batch(s.clock.Now), it)
}

func (s *State) buffer(it *work.Item, e *event.Event, n work.Names) {
	if b := s.buffers.Add(s.policy, it, e, n, s.clock.Now); coalesce.Full(b) {
		s.flush(b)
	}
}

// interrupt sends a command to the host ahead of everything. If it has nothing
// to overtake, it goes with what its sender has just said, so that the host
// does not get the order to stop before the work.
func (s *State) interrupt(it *work.Item, e *event.Event, n work.Names, open *work.Batch) {
	p := s.policy
	_, quiet := p.Quiet(work.Interactive, s.clock.Wall)
	limit := p.Source(e.Source).MaxEvents
	if open != nil && !quiet && (limit == 0 || open.Len() < limit) &&
		!s.lanes.Has(n.Conversation) && !s.entries.Has(n.Thread) && !s.undecided.has(n.Thread) &&
		s.lanes.Backlog(work.Interactive) == 0 && s.lanes.Running(work.Interactive) < p.Lane(work.Interactive).Concurrency {
		s.flush(s.buffers.Add(p, it, e, n, s.clock.Now))
		return
	}
	s.scorer.Score(p, &it.History, e, n.Source, s.clock)
	b := s.set.New(work.Turn, n.Conversation, n.Thread)
	s.set.Append(b, it)
	s.lanes.Alone(b, work.Interrupts, n.Conversation)
	s.dispatcher.hurry()
}

// gateAlbums applies the last rules of the gate to each album in a buffer as a
// whole: if one item is heard all are, and together they take one token.
func (s *State) gateAlbums(b *work.Batch) {
	type verdict struct {
		reason event.Reason
		rules  work.Rules
	}
	waiting := false
	for it := range s.set.Items(b) {
		waiting = waiting || it.Is(work.Ungated)
	}
	if !waiting {
		return
	}
	heard := map[string]verdict{}
	s.eachSound(b, func(it *work.Item, e *event.Event) bool {
		if _, decided := heard[e.Group]; it.Is(work.Heard) && !decided {
			reason, rules := s.throttle(it, e, s.root.seed.Names(e))
			heard[e.Group] = verdict{reason, rules}
		}
		return true
	})
	s.eachSound(b, func(it *work.Item, e *event.Event) bool {
		if !it.Is(work.Ungated) {
			return true
		}
		it.Flags &^= work.Ungated | work.Heard
		it.Rules |= work.Album
		s.set.TouchItem(it)
		if v, ok := heard[e.Group]; !ok {
			s.keepAsContext(it, b.Conversation)
		} else if v.reason != "" {
			s.spillItem(it, v.reason, v.rules)
		}
		return true
	})
}
