package engine

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
)

func pinned(e event.Event) event.Event {
	e.Raw = []byte(`{"kind":"external","text":"hello","received_at_ms":1}`)
	return e
}

func TestOnlyAPinnedTurnIsRedrivenUnderANewID(t *testing.T) {
	for wantIDs, e := range map[int]event.Event{1: direct("m", "c", "hi"), 3: pinned(direct("m", "c", "hi"))} {
		r := newRig(t, nil)
		r.ingest(everything, e)
		seen := map[string]bool{}
		for range 2 {
			seen[r.answer(event.StatusRejected)[0].ID] = true
			if _, err := r.Step(t.Context(), r.wall, Input{Tasks: []*Task{{Run: func(s *State) (bool, error) {
				return s.dead.Redrive(&deadletter.Selection{All: true})
			}}}}); err != nil {
				t.Fatal(err)
			}
			r.restart()
			r.advance(0)
		}
		last := r.answer(event.StatusAccepted)[0].ID
		seen[last] = true
		r.want("different ids", len(seen), wantIDs)
		r.want("the outcome's id", r.ended["m"].TurnID, last)
	}
}
