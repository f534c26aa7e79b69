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
	// erasures has the conversations that were to be erased, each with the host that
	// confirmed it, or nil if the kill came first.
	erasures map[string]*host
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
	return &recorder{
		t: t, turns: map[string]*sighting{}, arrivals: map[string]arrival{}, latest: map[string]string{}, erasures: map[string]*host{},
	}
}

func (w *recorder) note(accepted []event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.accepted = append(w.accepted, accepted...)
}

func (w *recorder) noteErasure(conversation string, confirmedBy *host) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.erasures[conversation] = confirmedBy
}

// answer checks a turn from h against the earlier ones. It rejects one turn in sixteen,
// asks for two more to be retried, and gives feedback on another.
func (w *recorder) answer(h *host, turn event.Turn) event.Answer {
	w.mu.Lock()
	defer w.mu.Unlock()
	if turn.Summary == "" {
		w.t.Errorf("%s has no summary", turn.ID)
	}
	// A call of the host that made the erasure may have been on its way already.
	if by := w.erasures[turn.Conversation]; by != nil && h.began.After(by.began) {
		w.t.Errorf("%s came after its erasure", turn.ID)
	}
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

	answer := accept(turn)
	switch lot := contents[0] % 16; {
	case lot == 0:
		return event.Answer{Status: event.StatusRejected, Detail: "by lot"}
	case lot <= 2 && first:
		seen.refused = true
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(lot))}
	case lot == 3:
		answer.Feedback = labels(turn.Events[:1])
	}
	seen.taken = true
	return answer
}

func (w *recorder) arrive(turn event.Turn) {
	for _, e := range turn.Events {
		if earlier, ok := w.arrivals[e.ID]; ok {
			w.t.Errorf("%s is in both %s and %s", e.ID, earlier.turnID, turn.ID)
		}
		w.arrivals[e.ID] = arrival{turn.ID, e.Text}
		if !e.Direct {
			continue // Digests and the shared turns of a storm stand outside the order.
		}
		if e.ID <= w.latest[e.Conversation] {
			w.t.Errorf("%s came after %s", e.ID, w.latest[e.Conversation])
		}
		w.latest[e.Conversation] = e.ID
	}
}
