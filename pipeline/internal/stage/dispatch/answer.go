package dispatch

import (
	"cmp"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// These bound what is kept of the host's words, all of which is in memory.
const (
	detailBytes    = 4096 // of the reason for a rejection
	lastErrorBytes = 512
)

// A Reply is how a call ended. The zero value is a failure.
type Reply struct {
	event.Answer
	NoHost   bool // it reached nobody
	CutShort bool // or else, with NoHost, it may have, and no answer can come
	// Error says why the call was not accepted, and may quote the turn. Summary says
	// the same without anything that users wrote, for the log and for Stats.
	Error, Summary string
}

func truncate(text string, bytes int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), bytes)], ""))
}

// ApplyAnswer applies the next answer of the host to its turn.
func (s *Dispatcher) ApplyAnswer() bool {
	f := s.flights.next()
	if f == nil {
		return false
	}
	b := f.turn
	s.lanes.Land(b, f.slot)
	if s.suspect == b {
		s.suspect = nil
	}
	if f.reply.NoHost {
		s.foundNoHost(f)
		return true
	}
	s.absence.Reached()
	s.releaseHeldCall()
	b.Extra().Crashes = 0
	if f.reply.Status != event.StatusAccepted {
		b.Extra().LastError = truncate(cmp.Or(f.reply.Error, "the call failed"), lastErrorBytes)
		s.touchTurn(b)
	}

	switch answer := f.reply.Answer; {
	case answer.Status == event.StatusAccepted:
		s.deliver(f)
	case openhuman.IsOutage(answer):
		s.refused(f, health.Refusal{WaitMS: openhuman.OutageWaitMS, Everything: true})
	case answer.Status == event.StatusRejected:
		s.rejected(f)
	case answer.Status == event.StatusRetry && answer.AfterMS != nil && *answer.AfterMS > 0:
		s.refused(f, health.Refusal{WaitMS: work.Wait(*answer.AfterMS)})
	default:
		s.failed(f)
	}
	if s.lanes.Empty() {
		s.health.Idle()
	}
	return true
}

func (s *Dispatcher) deliver(f *flight) {
	b := f.turn
	s.health.Accepted(f.health, s.Clock.Now)
	outcome := ledger.Outcome{
		Disposition: event.Delivered, Reason: event.ReasonTurn, TurnID: f.turnID, Lane: b.Lane, Attempts: f.health.Attempt,
	}
	if b.Lane == work.DigestLane {
		outcome.Disposition = event.Digest
	}
	refs := f.refs
	for it := range s.Set.Items(b) {
		s.Settle(it, refs[0], outcome)
		refs = refs[1:]
	}
	s.lanes.Remove(b)
	s.Discard(b)
}

func (s *Dispatcher) rejected(f *flight) {
	b := f.turn
	s.health.Rejected(f.health)
	s.lanes.Remove(b)
	if b.Lane == work.DigestLane && b.Len() > 1 && openhuman.IsGuardRejection(f.reply.Answer) {
		s.halveDigest(b)
		return
	}
	b.Extra().Attempts = f.health.Attempt
	b.Extra().LastError = "" // The reason has the host's words.
	s.dead.Add(b, event.ReasonHostRejected, truncate(f.reply.Detail, detailBytes))
}

// refused lets a turn wait for as long as a busy host asked.
func (s *Dispatcher) refused(f *flight, r health.Refusal) {
	r.Summary, r.OtherCalls = f.reply.Summary, s.openCalls()
	s.health.Refused(s.Policy, f.turn, f.health, r, s.Clock.Now)
	s.retryIn(f.turn, r.WaitMS)
}

func (s *Dispatcher) failed(f *flight) {
	b := f.turn
	switch s.health.Failed(s.Policy, b, f.health, f.reply.Summary, s.Clock.Now) {
	case health.Poison:
		s.lanes.Remove(b)
		s.dead.Add(b, event.ReasonMaxAttempts, "max attempts exceeded")
	case health.Host:
		s.lastFailed = b
		s.retryIn(b, 0)
	case health.Turn:
		wait := health.Backoff(s.Policy, f.health.Attempt)
		if f.reply.Status == event.StatusRetry && f.reply.AfterMS != nil {
			wait = 0
		}
		s.retryIn(b, wait)
	}
}

func (s *Dispatcher) retryIn(b *work.Batch, waitMS int64) {
	s.Set.Defer(b, event.ReasonRetryRequested)
	s.lanes.Delay(b, s.Clock.Now+waitMS)
	s.watchWait(b)
}
