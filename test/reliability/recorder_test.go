package reliability

import (
	"crypto/sha256"
	"sync"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A recorder outlives the hosts that are killed. It plays their agent, and keeps
// what was accepted and what was delivered.
type recorder struct {
	t *testing.T

	mu       sync.Mutex
	accepted []event.Event
	turns    map[string]*sighting // by turn id
	arrivals map[string]arrival   // by event id
	latest   map[string]string    // the last event id of each conversation
	repeats  int
}

type sighting struct {
	refused  bool // the last answer was busy, so the same attempt is due again
	contents [sha256.Size]byte
	attempt  uint32
	taken    bool
}

type arrival struct{ turnID, text string }

func newRecorder(t *testing.T) *recorder {
	return &recorder{t: t, turns: map[string]*sighting{}, arrivals: map[string]arrival{}, latest: map[string]string{}}
}

func (w *recorder) note(accepted []event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.accepted = append(w.accepted, accepted...)
}

// answer checks a turn against the earlier ones. It rejects one turn in sixteen,
// and asks for two more to be retried.
func (w *recorder) answer(turn event.Turn) event.Answer {
	w.mu.Lock()
	defer w.mu.Unlock()
	attempt := turn.Attempt
	turn.Attempt = 0
	contents, seen := sha256.Sum256(encode(turn)), w.turns[turn.ID]
	switch {
	case seen == nil:
		seen = &sighting{contents: contents}
		w.turns[turn.ID] = seen
		w.arrive(turn)
	case seen.contents != contents:
		w.t.Errorf("%s changed between deliveries", turn.ID)
	case seen.attempt == attempt && !seen.refused:
		w.repeats++
	}
	first := seen.attempt == 0
	seen.attempt, seen.refused = attempt, false

	switch lot := contents[0] % 16; {
	case lot == 0:
		return event.Answer{Status: event.StatusRejected, Detail: "by lot"}
	case lot <= 2 && first:
		seen.refused = true
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(lot))}
	}
	seen.taken = true
	return accept(turn)
}

func (w *recorder) arrive(turn event.Turn) {
	for _, e := range turn.Events {
		if earlier, ok := w.arrivals[e.ID]; ok {
			w.t.Errorf("%s is in both %s and %s", e.ID, earlier.turnID, turn.ID)
		}
		if e.ID <= w.latest[e.Conversation] {
			w.t.Errorf("%s came after %s", e.ID, w.latest[e.Conversation])
		}
		w.arrivals[e.ID], w.latest[e.Conversation] = arrival{turn.ID, e.Text}, e.ID
	}
}

// audit holds the module's account of each accepted event against the agent's.
func (w *recorder) audit(h *host) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range w.accepted {
		story, came := h.explain(e), w.arrivals[e.ID]
		outcome := story.Outcome
		var right bool
		switch {
		case outcome == nil:
			w.t.Fatalf("%s was accepted, and is lost", e.ID)
		case e.Sender.Self:
			right = outcome.Disposition == event.Dropped && came == arrival{}
		case !e.Direct:
			right = outcome.Disposition == event.Context && came == arrival{}
		case outcome.Disposition == event.Delivered:
			right = came == arrival{outcome.TurnID, e.Text} && w.turns[came.turnID].taken
		case outcome.Disposition == event.Dead:
			// A turn that is in flight at too many kills is taken for their cause.
			right = story.DeadLetter != "" && (outcome.Reason == event.ReasonMaxAttempts ||
				came == arrival{outcome.TurnID, e.Text} && !w.turns[came.turnID].taken)
		}
		if !right {
			w.t.Fatalf("%s ended as %+v, but the agent saw it in %q", e.ID, *outcome, came.turnID)
		}
	}
}
