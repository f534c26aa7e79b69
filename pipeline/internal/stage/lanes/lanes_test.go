package lanes_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

type stage struct {
	*lanes.Lanes
	t   *testing.T
	set *work.Set
}

func newStage(t *testing.T) *stage {
	set := work.NewSet(new(uint64))
	return &stage{lanes.New(set), t, set}
}

// enqueue takes the conversation from the hundreds of the first number, and the
// thread from its tens.
func (s *stage) enqueue(lane work.Lane, bodies ...uint64) *work.Batch {
	b := st.Batch(s.set, lane, bodies[0]/10, bodies...)
	b.Conversation = bodies[0] / 100
	return s.Enqueue(b)
}

// flies checks a slot's next turn, if bodies says that it has one, and sends it.
func (s *stage) flies(slot work.Lane, bodies ...uint64) *work.Batch {
	s.t.Helper()
	b := s.Next(slot)
	if st.Holds(s.t, s.set, b, bodies...); b != nil {
		b.Flags |= work.Attempted
		s.BeginCall(b, slot)
	}
	return b
}

func (s *stage) accepted(b *work.Batch, slot work.Lane) {
	s.EndCall(b, slot)
	s.Remove(b)
}

func TestAThreadHasOneCallInFlightAcrossLanes(t *testing.T) {
	s := newStage(t)
	s.enqueue(work.Background, 110)
	s.enqueue(work.Background, 111)
	s.enqueue(work.Background, 210)
	first := s.flies(work.Background, 110)
	s.enqueue(work.Interactive, 120)
	s.accepted(s.flies(work.Interactive, 120), work.Interactive)
	s.flies(work.Background, 210)
	s.flies(work.Background)
	st.Equal(t, "running, backlog and Has", fmt.Sprint(s.Running(work.Background), s.Backlog(work.Background), s.Has(2), s.Has(3)), "2 1 true false")
	s.enqueue(work.Interactive, 112)
	s.flies(work.Interactive)
	s.accepted(first, work.Background)
	s.flies(work.Interactive, 111, 112)
}

func TestATurnThatWaitsToRetryHoldsBackOnlyItsOwnLine(t *testing.T) {
	s := newStage(t)
	s.enqueue(work.Actionable, 110)
	s.enqueue(work.Actionable, 111)
	s.enqueue(work.Background, 130)
	b := s.flies(work.Actionable, 110)
	s.EndCall(b, work.Actionable)
	s.Delay(b, 50)
	s.accepted(s.flies(work.Background, 130), work.Background)
	s.Promote(49)
	s.flies(work.Actionable)
	st.Equal(t, "Wake", s.Wake(), 50)
	s.enqueue(work.Actionable, 210)
	s.Promote(50)
	s.flies(work.Actionable, 110)
}

func TestANewTurnMovesUpToItsThreadsLane(t *testing.T) {
	s := newStage(t)
	s.enqueue(work.Interactive, 110)
	st.Equal(t, "the same thread", s.enqueue(work.Background, 111).Lane, work.Interactive)
	st.Equal(t, "another thread", s.enqueue(work.Background, 120).Lane, work.Background)
}

func TestAnUrgentTurnAbsorbsOnlyWhatWasNeverAttempted(t *testing.T) {
	s := newStage(t)
	s.enqueue(work.Background, 110)
	s.set.AddContext(s.enqueue(work.Background, 111), st.Batch(s.set, 0, 0, 1))
	s.enqueue(work.Background, 120)
	s.set.AddContext(s.enqueue(work.Background, 112), st.Batch(s.set, 0, 0, 2))
	tried := s.flies(work.Background, 110)
	s.EndCall(tried, work.Background)
	s.Delay(tried, 1000)

	s.enqueue(work.Interactive, 210)
	urgent := s.enqueue(work.Interactive, 113)
	s.flies(work.Interactive, 210) // it was on that lane first
	st.Holds(t, s.set, s.set.Context(urgent), 1, 2)
	s.accepted(s.flies(work.Interactive, 110), work.Interactive)
	st.Equal(t, "the lane of the attempted turn", tried.Lane, work.Background)
	s.accepted(s.flies(work.Interactive, 111, 112, 113), work.Interactive)
	s.flies(work.Background, 120)
}

func TestAnUrgentTurnJoinsALineTooLargeToMove(t *testing.T) {
	s := newStage(t)
	context := st.Batch(s.set, 0, 0)
	for body := range uint64(10_000) {
		s.set.Append(context, st.Item(s.set, 1000+body))
	}
	s.set.AddContext(s.enqueue(work.Background, 110), context)
	s.enqueue(work.Interactive, 111)
	s.accepted(s.flies(work.Background, 110), work.Background)
	s.flies(work.Background, 111)
}

func TestTheRestOfACutTurnStaysRightBehindIt(t *testing.T) {
	before := newStage(t)
	whole := before.enqueue(work.Actionable, 110, 111, 112)
	before.set.AddContext(whole, st.Batch(before.set, 0, 0, 1))
	before.enqueue(work.Actionable, 113)
	front := before.Cut(whole, 2)
	front.Flags |= work.Attempted
	st.Holds(t, before.set, before.set.Context(front), 1)
	st.Equal(t, "WasCut and Backlog", fmt.Sprint(before.WasCut(front), before.WasCut(whole), before.Backlog(work.Actionable)), "true false 3")

	s := newStage(t)
	for _, b := range st.Restore(t, before.set, s.set) {
		if b.Place == work.Turn {
			s.Restore(b)
		}
	}
	for _, bodies := range [][]uint64{{110, 111}, {112}, {113}} {
		s.accepted(s.flies(work.Actionable, bodies...), work.Actionable)
	}
}

func TestDigestsAndInterruptsWaitForNoConversation(t *testing.T) {
	s := newStage(t)
	s.enqueue(work.Interactive, 110)
	s.flies(work.Interactive, 110)
	for body := range uint64(2) {
		s.EnqueueAlone(st.Batch(s.set, 0, 11, body), work.Interrupts, 1)
		s.EnqueueAlone(st.Batch(s.set, 0, 11, 10+body), work.DigestLane, 0)
	}
	st.Equal(t, "an interrupt's lane", s.flies(work.Interrupts, 0).Lane, work.Interactive)
	s.flies(work.Interrupts)
	s.flies(work.DigestLane, 10)
	s.flies(work.DigestLane, 11)
}

func TestEachThreadIsDeliveredWholeAndInOrder(t *testing.T) {
	for seed := range uint64(40) {
		random, s := st.Random(seed), newStage(t)
		pending, flying := map[uint64][]uint64{}, map[uint64]*work.Batch{} // by thread
		slots, attempted := map[*work.Batch]work.Lane{}, map[*work.Batch]string{}
		for now := int64(1); now < 200 || len(pending) > 0; now++ {
			if now > 5000 {
				t.Fatalf("seed %d: %v are stuck", seed, pending)
			}
			if thread := random.Uint64N(6); now < 200 && random.IntN(3) == 0 {
				b := st.Batch(s.set, work.Lane(random.IntN(3)), thread, uint64(now))
				b.Conversation, pending[thread] = thread/2, append(pending[thread], uint64(now))
				s.Enqueue(b)
			}
			s.Promote(now)
			slot := work.Lane(random.IntN(3))
			if b := s.Next(slot); b != nil {
				if b.Len() > 2 && !b.Is(work.Attempted) {
					b = s.Cut(b, 2)
				}
				bodies := st.Bodies(s.set, b)
				sent := fmt.Sprint(b.Lane, bodies)
				if flying[b.Thread] != nil || !slices.Equal(bodies, pending[b.Thread][:len(bodies)]) || b.Is(work.Attempted) && attempted[b] != sent {
					t.Fatalf("seed %d: sent %s, before %q, of %v", seed, sent, attempted[b], pending[b.Thread])
				}
				b.Flags |= work.Attempted
				s.BeginCall(b, slot)
				flying[b.Thread], slots[b], attempted[b] = b, slot, sent
			}
			if b := flying[random.Uint64N(6)]; b != nil {
				delete(flying, b.Thread)
				if s.EndCall(b, slots[b]); random.IntN(3) == 0 {
					s.Delay(b, now+random.Int64N(20))
					continue
				}
				s.Remove(b)
				pending[b.Thread] = pending[b.Thread][b.Len():]
				maps.DeleteFunc(pending, func(_ uint64, left []uint64) bool { return len(left) == 0 })
			}
		}
		for slot := range work.Slots {
			st.Equal(t, "running and waiting at the end", fmt.Sprint(s.Running(slot), s.Backlog(slot)), "0 0")
		}
	}
}

func TestRaisingATurnMovesItsWholeThreadInOrder(t *testing.T) {
	s := newStage(t)
	tried := s.enqueue(work.Background, 110)
	s.EndCall(s.flies(work.Background, 110), work.Background)
	s.Delay(tried, st.Hour)
	s.Raise(tried, work.Background) // This lane is no more urgent, so the turn goes on waiting.
	s.flies(work.Background)

	s.Raise(s.enqueue(work.Background, 111), work.Actionable)
	s.accepted(s.flies(work.Actionable, 110), work.Actionable)
	st.Equal(t, "the lanes that the turns name", []work.Lane{tried.Lane, s.flies(work.Actionable, 111).Lane}, []work.Lane{work.Background, work.Actionable})
}
