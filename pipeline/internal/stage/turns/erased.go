package turns

import (
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// DropErased takes the erased events and context out of a turn or a dead letter that is
// not with the host, and reports whether anything is left of it. A turn never changes
// under an id that the host may have seen, so what is left of such a one gets another.
func (s *Builder) DropErased(b *work.Batch) (left bool) {
	s.Backlog.DropErased(b)
	if b.Empty() {
		if b.Is(work.Attempted) && s.Set.Context(b) != nil {
			s.Discard(s.Set.TakeContext(b)) // The host has seen it, so it goes to no other turn.
		}
		s.Tidy(b)
		return false
	}
	s.ForgetWords(b)
	if !b.Is(work.Attempted) && b.Peek().TurnID == "" {
		return true
	}
	x := b.Extra()
	if b.Place == work.Turn { // The failures so far may have been due to what was erased.
		*x = work.Extra{Context: x.Context, Redriven: x.Redriven, WaitingSince: x.WaitingSince}
	}
	x.TurnID = ""
	if first := s.Event(s.Set.First(b)); first != nil {
		x.TurnID = boundID(turnID(b.Lane.Name(), first) + "/e" + strconv.FormatUint(s.Set.NewOrder(), 10))
	}
	s.ExtraBytes += b.ExtraBytes()
	return true
}

// ForgetWords removes from a turn what may quote or name its erased events: the host's
// words about it, and an id that was made of its first event.
func (s *Builder) ForgetWords(b *work.Batch) {
	x := b.Extra()
	x.LastError = ""
	if b.Is(work.Rejected) {
		x.Reason = "the agent rejected it"
	}
	if s.Set.First(b).Is(work.Erased) {
		x.TurnID = event.ErasedTurnID
	}
	s.Set.Touch(b)
}
