package dispatch

import (
	"cmp"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// These bound what is kept of the host's words, since that stays in memory.
const (
	detailBytes    = 4096 // of the reason for a rejection
	lastErrorBytes = 512
)

// A Reply is how a call ended. The zero value is a failure.
type Reply struct {
	event.Answer
	NoHost   bool // no host answered
	CutShort bool // with NoHost: the connection broke, so a host may have seen the turn
	Recalled bool // it was prefetched, and then not made
	// Unreachable says that the call failed because a network connection could not be opened.
	Unreachable bool
	// Error says why the call was not accepted, and may quote the turn. Summary says
	// the same without anything that users wrote, for the log and for Stats.
	Error, Summary string
}

func truncate(text string, bytes int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), bytes)], ""))
}

// ApplyAnswer applies the host's next answer to its turn, and reports whether there was one.
func (s *Dispatcher) ApplyAnswer() bool {
	d := s.deliveries.next()
	if d == nil {
		return false
	}
	b := d.turn
	s.lanes.EndCall(b, d.slot)
	if s.suspect == b {
		s.suspect = nil
	}
	s.noteAnswer(d)
	if s.endErased(d) {
		return true
	}
	if d.reply.Recalled {
		s.recalled(d)
		return true
	}
	if d.reply.NoHost {
		s.foundNoHost(d)
		return true
	}
	if len(d.reply.Feedback) > 0 {
		s.OnFeedback(d.reply.Feedback)
	}
	s.absence.Reached()
	s.releaseHeldCall()
	b.Extra().Crashes = 0
	if d.reply.Status != event.StatusAccepted {
		b.Extra().LastError = truncate(cmp.Or(d.reply.Error, "the call failed"), lastErrorBytes)
		s.touchTurn(b)
	}

	switch answer := d.reply.Answer; {
	case answer.Status == event.StatusAccepted:
		s.deliver(d)
	case hostquirks.IsOutage(answer):
		s.rejectedInOutage(d)
	case answer.Status == event.StatusRejected:
		s.rejected(d)
	case answer.Status == event.StatusRetry && answer.AfterMS != nil && *answer.AfterMS > 0:
		s.refused(d, health.Refusal{WaitMS: work.Wait(*answer.AfterMS)})
	default:
		s.failed(d)
	}
	if s.lanes.Empty() {
		s.health.Idle()
	}
	return true
}

func (s *Dispatcher) deliver(d *delivery) {
	b := d.turn
	s.health.Accepted(d.health, s.Clock.Now)
	s.endBackoffs()
	if s.provider.probe != nil && !s.isPinned(b) {
		s.endProviderOutage()
	}
	outcome := ledger.Outcome{
		Disposition: event.Delivered, Reason: event.ReasonTurn, TurnID: d.turnID, Lane: b.Lane, Attempts: d.health.Attempt,
	}
	if b.Lane == work.DigestLane {
		outcome.Disposition = event.Digest
	}
	refs := d.refs
	for it := range s.Set.Items(b) {
		s.Settle(it, refs[0], outcome)
		refs = refs[1:]
	}
	s.lanes.Remove(b)
	s.Discard(b)
}

func (s *Dispatcher) rejected(d *delivery) {
	b := d.turn
	s.health.Rejected(d.health)
	if b == s.provider.probe {
		s.endProviderOutage()
	}
	s.lanes.Remove(b)
	if b.Lane == work.DigestLane && b.Len() > 1 && hostquirks.IsGuardRejection(d.reply.Answer) {
		// Repeated on each half that is rejected, this leaves only the hostile event dead.
		s.splitDigest(b, b.Len()/2)
		return
	}
	b.Extra().Attempts = d.health.Attempt
	b.Extra().LastError = "" // The reason has the host's words.
	s.dead.Add(b, event.ReasonHostRejected, truncate(d.reply.Detail, detailBytes))
}

// refused lets a turn wait for as long as a busy host asked.
func (s *Dispatcher) refused(d *delivery, r health.Refusal) {
	r.Summary, r.OtherCalls = d.reply.Summary, s.openCalls()
	s.health.Refused(s.Policy, d.turn, d.health, r, s.Clock.Now)
	s.retryIn(d.turn, r.WaitMS)
}

func (s *Dispatcher) failed(d *delivery) {
	b := d.turn
	if b == s.provider.probe {
		s.endProviderOutage() // The probe may be poison, and must not keep the others waiting.
	}
	failure := health.Failure{Summary: d.reply.Summary, Unreachable: d.reply.Unreachable}
	switch s.health.Failed(s.Policy, b, d.health, failure, s.Clock.Now) {
	case health.Poison:
		s.lanes.Remove(b)
		s.dead.Add(b, event.ReasonMaxAttempts, "max attempts exceeded")
	case health.Host:
		s.lastFailed = b
		s.retryIn(b, 0)
	case health.Turn:
		s.backOff(d)
	}
}

func (s *Dispatcher) retryIn(b *work.Batch, waitMS int64) {
	s.Set.Defer(b, event.ReasonRetryRequested)
	s.lanes.Delay(b, s.Clock.Now+waitMS)
	s.watchWait(b)
}
