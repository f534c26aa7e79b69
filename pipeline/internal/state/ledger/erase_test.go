package ledger

import (
	"bytes"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestEraseTurnIDs(t *testing.T) {
	s := newStored(t)
	for range 30 {
		s.add(20, 0)
		s.commit()
	}
	unwanted := map[string]bool{"turn/11": true, "turn/166": true, "turn/190": true} // stored, a row left over, and open
	turnOf := func(n uint64) string {
		outcome, err := s.Outcome(st.Key(n))
		st.Must(t, err)
		return outcome.TurnID
	}
	st.Equal(t, "before", turnOf(34), "turn/11")
	for next, done := uint64(0), false; !done; {
		var err error
		next, done, err = s.EraseTurnIDs(next, func(id string) bool { return unwanted[id] })
		st.Must(t, err)
	}
	for range 2 {
		st.Equal(t, "turns", []string{turnOf(34), turnOf(36), turnOf(499), turnOf(571)},
			[]string{event.ErasedTurnID, "turn/12", event.ErasedTurnID, event.ErasedTurnID})
		s.commit()
		s.restart()
	}
	for _, key := range s.disk.Keys(outcomesPrefix) {
		st.Equal(t, key+" has the id", bytes.Contains(s.disk.Records[key], []byte("turn/166")), false)
	}
}

// A damaged record cannot be searched for the subject, and may still spell it out.
func TestAnErasureDeletesWhatItCannotRead(t *testing.T) {
	for _, damaged := range []string{"keys/0", "fates/0"} {
		s := newStored(t)
		s.add(600, 0)
		s.commit()
		s.disk.Damage(damaged)
		s.restart()
		for next, done := uint64(0), false; !done; {
			var err error
			next, done, err = s.EraseTurnIDs(next, func(string) bool { return false })
			st.Must(t, err)
		}
		s.commit()
		st.Equal(t, damaged+": the records of outcomes", s.disk.Keys(outcomesPrefix), []string{"fates/1"})
		s.restart()
		s.check(256, true, true)
		st.Equal(t, damaged+": its events are still duplicates", s.Has(st.Key(0)), damaged == "fates/0")
	}
}
