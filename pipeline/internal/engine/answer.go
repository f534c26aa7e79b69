package engine

import (
	"math/bits"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// detailBytes bounds the host's reason for a rejection, which is kept in memory.
const detailBytes = 4096

// applyAnswer applies the next answer of the host to its turn.
func (s *State) applyAnswer() bool {
	f := s.engine.flights.next()
	if f == nil {
		return false
	}
	b, d := f.turn, &s.dispatcher
	s.lanes.Land(b, f.slot)
	s.set.Touch(b)
	if d.suspect == b {
		d.suspect = nil
	}
	if f.reply.NoHost {
		s.foundNoHost(f)
		return true
	}

	d.pausedUntil, d.pauseMS = 0, 0
	x := b.Extra()
	x.Attempts, x.Crashes = x.Attempts+1, 0
	switch answer := f.reply.Answer; {
	case answer.Status == event.StatusAccepted:
		s.deliver(f)
	case answer.Status == event.StatusRejected:
		s.lanes.Remove(b)
		s.bury(b, event.ReasonHostRejected, strings.ToValidUTF8(answer.Detail[:min(len(answer.Detail), detailBytes)], ""))
	case x.Attempts >= s.policy.Lane(b.Lane).MaxAttempts:
		s.lanes.Remove(b)
		s.bury(b, event.ReasonMaxAttempts, "max attempts exceeded")
	default:
		s.set.Defer(b, event.ReasonRetryRequested)
		s.lanes.Delay(b, s.clock.Now+s.backoff(x.Attempts, answer.AfterMS))
	}
	return true
}

// foundNoHost pauses the lanes. The call costs nothing, and a turn that nobody
// has seen may still be edited.
func (s *State) foundNoHost(f *flight) {
	if f.first && !f.reply.CutShort && !s.lanes.WasCut(f.turn) {
		f.turn.Flags &^= work.Attempted
	}
	if d, o := &s.dispatcher, s.engine.options; s.clock.Now >= d.pausedUntil {
		d.pauseMS = min(max(2*d.pauseMS, o.RetryMinMS, 1), work.Wait(uint64(max(o.RetryMaxMS, 1))))
		d.pausedUntil = s.clock.Now + d.pauseMS
	}
}

func (s *State) deliver(f *flight) {
	b := f.turn
	outcome := ledger.Outcome{
		Disposition: event.Delivered, Reason: event.ReasonTurn, TurnID: f.turnID, Lane: b.Lane, Attempts: b.Extra().Attempts,
	}
	if b.Lane == work.DigestLane {
		outcome.Disposition = event.Digest
	}
	refs := f.refs
	for it := range s.set.Items(b) {
		s.settle(it, refs[0], outcome)
		refs = refs[1:]
	}
	s.lanes.Remove(b)
	s.discard(b)
}

// backoff returns the wait after an attempt that failed.
func (s *State) backoff(attempt uint32, afterMS *uint64) int64 {
	if afterMS != nil {
		return work.Wait(*afterMS)
	}
	d := s.policy.Dispatch
	if int64(attempt-1) > int64(bits.LeadingZeros64(d.BackoffBaseMS)) {
		return work.Wait(d.BackoffMaxMS)
	}
	return work.Wait(min(d.BackoffBaseMS<<(attempt-1), d.BackoffMaxMS))
}
