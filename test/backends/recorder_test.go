package backends

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A recorder is a host that answers at random, and remembers all that it sees.
type recorder struct {
	t *testing.T

	mu       sync.Mutex
	random   *rand.Rand
	turns    []event.Turn // each as it was last attempted, in order of first attempt
	accepted map[string]bool
	told     map[event.Ref]event.Outcome
}

func newRecorder(t *testing.T, seed uint64) *recorder {
	return &recorder{t: t, random: rand.New(rand.NewPCG(seed, 1)), accepted: map[string]bool{}, told: map[event.Ref]event.Outcome{}}
}

func (w *recorder) Deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	answer, delay, err := w.decide(ctx, turn)
	pause(ctx, delay)
	return answer, err
}

func (w *recorder) decide(ctx context.Context, turn event.Turn) (event.Answer, time.Duration, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, delay := w.random.IntN(20), time.Duration(w.random.IntN(4))*time.Millisecond
	if n == 0 || ctx.Err() != nil {
		return event.Answer{}, 0, pipeline.ErrNoHost
	}
	switch w.note(turn); {
	case n == 1:
		return event.Answer{Status: event.StatusRejected}, delay, nil
	case n <= 3:
		return event.Answer{}, delay, errors.New("the call failed")
	case n <= 7:
		return event.Answer{Status: event.StatusRetry, AfterMS: pick(w.random, nil, new(uint64(0)), new(uint64(9)))}, delay, nil
	}
	w.accepted[turn.ID] = true
	return event.Answer{Status: event.StatusAccepted}, delay, nil
}

func (w *recorder) note(turn event.Turn) {
	i := slices.IndexFunc(w.turns, func(t event.Turn) bool { return t.ID == turn.ID })
	if i < 0 {
		w.turns = append(w.turns, turn)
		return
	}
	before := &w.turns[i]
	if turn.Attempt < before.Attempt || turn.Attempt > min(before.Attempt+1, maxAttempts) {
		w.t.Errorf("%s has attempt %d after %d", turn.ID, turn.Attempt, before.Attempt)
	}
	before.Attempt = turn.Attempt
	if !cmp.Equal(*before, turn) {
		w.t.Errorf("a turn has changed:\n%s", cmp.Diff(*before, turn))
	}
}

// Classify is slow enough for later events of a thread to catch up.
func (w *recorder) Classify(ctx context.Context, _ event.Event, _ uint32) (event.Class, error) {
	w.mu.Lock()
	class := pick(w.random, event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent, "")
	delay := time.Duration(w.random.IntN(30)) * time.Millisecond
	w.mu.Unlock()
	pause(ctx, delay)
	return class, nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (w *recorder) outcome(o event.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if before, ok := w.told[o.Event]; ok {
		w.t.Errorf("an event has ended twice: %+v and %+v", before, o)
	}
	w.told[o.Event] = o
}

// verify compares what was seen with the stored outcome of each event.
func (w *recorder) verify(outcomes []*event.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	turnOf := map[event.Ref]string{}
	latest := map[[4]string]int{} // by thread and sender
	for _, turn := range w.turns {
		for _, e := range turn.Events {
			n, _ := strconv.Atoi(e.ID)
			turnOf[e.Ref()] = turn.ID
			if outcomes[n].TurnID != turn.ID {
				w.t.Errorf("event %d was in %s, and ended as %+v", n, turn.ID, outcomes[n])
			}
			if turn.Lane == event.LaneDigest || slices.Contains(outcomes[n].Rules, event.RuleInterrupt) {
				continue
			}
			if slices.Contains(outcomes[n].Rules, event.RuleStorm) { // Its turn is shared by the threads of one source.
				if key := strings.SplitN(turn.Conversation, ":", 3); len(key) != 3 || key[0] != "storm" || key[2] != e.Source {
					w.t.Errorf("%s has event %d of another storm", turn.ID, n)
				}
				continue
			}
			if first := turn.Events[0]; e.Source != first.Source || e.Conversation != turn.Conversation || !cmp.Equal(e.Thread, first.Thread) {
				w.t.Errorf("%s has event %d of another thread", turn.ID, n)
			}
			sender := [4]string{e.Source, e.Conversation, turn.Thread, e.Sender.ID}
			if n < latest[sender] {
				w.t.Errorf("event %d reached the host after event %d", n, latest[sender])
			}
			latest[sender] = n
		}
	}
	for _, o := range outcomes {
		// A kill can come between a commit and the call to the sink.
		if told, ok := w.told[o.Event]; ok && !cmp.Equal(told, *o) {
			w.t.Errorf("the sink and the store differ:\n%s", cmp.Diff(told, *o))
		}
		arrived := w.accepted[o.TurnID] && (turnOf[o.Event] != "" || slices.Contains(o.Rules, event.RuleAbsorbed))
		if o.Reason == event.ReasonTurn && !arrived {
			w.t.Errorf("the host never accepted %+v", o)
		}
	}
}
