package owner_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// plans lists the host's next replies by the id of an event, or under "*" for
// any other. The last reply of a plan repeats.
type plans map[string][]string

// A scriptedHost replies as a timeline tells it to. It fails the test if a
// turn changes between two deliveries.
type scriptedHost struct {
	rig *rig
	log *transcript

	mu               sync.Mutex
	answers, classes plans
	turns            map[string]event.Turn
	calls            int  // in flight
	troubled         bool // the last delivery was left waiting
}

func newScriptedHost(r *rig, log *transcript) *scriptedHost {
	return &scriptedHost{rig: r, log: log, answers: plans{"*": {"accept"}}, classes: plans{"*": {"error"}}, turns: map[string]event.Turn{}}
}

func (h *scriptedHost) plan(p plans, words []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p[words[0]] = words[1:]
}

// idle reports whether a restart would disturb no call, and no wait for the host.
func (h *scriptedHost) idle() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.calls == 0 && !h.troubled
}

// begin starts a call about an event, and returns its reply, and a function
// that takes the call's time and ends it.
func (h *scriptedHost) begin(p plans, id string) (reply string, finish func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p[id] == nil {
		id = "*"
	}
	if reply = p[id][0]; len(p[id]) > 1 {
		p[id] = p[id][1:]
	}
	var delay time.Duration
	if before, after, ok := strings.Cut(reply, ":"); ok {
		delay, reply = h.rig.duration(before), after
	}
	h.calls++
	return reply, func() {
		h.rig.work(delay)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls--
	}
}

func (h *scriptedHost) Deliver(_ context.Context, turn event.Turn) (event.Answer, error) {
	reply, finish := h.begin(h.answers, turn.Events[0].ID)
	defer finish()
	h.mu.Lock()
	h.troubled = reply != "accept" && !strings.HasPrefix(reply, "reject")
	h.mu.Unlock()
	if reply == "absent" {
		return event.Answer{}, pipeline.ErrNoHost
	}
	h.log.turn(turn)
	h.compare(turn)
	switch reply, argument, _ := strings.Cut(reply, "="); {
	case reply == "accept":
		return accept, nil
	case reply == "reject":
		return event.Answer{Status: event.StatusRejected, Detail: argument}, nil
	case reply == "retry" && argument == "":
		return event.Answer{Status: event.StatusRetry}, nil
	case reply == "retry":
		return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(h.rig.duration(argument).Milliseconds()))}, nil
	case reply == "error":
		return accept, errors.New("the call failed")
	case reply == "panic":
		panic("the host has a bug")
	}
	return event.Answer{Status: event.Status(reply)}, nil
}

func (h *scriptedHost) compare(turn event.Turn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	turn.Attempt = 0
	if before, ok := h.turns[turn.ID]; ok && !cmp.Equal(before, turn) {
		h.rig.Errorf("a turn has changed:\n%s", cmp.Diff(before, turn))
	}
	h.turns[turn.ID] = turn
}

func (h *scriptedHost) Classify(_ context.Context, e event.Event, score uint32) (event.Class, error) {
	reply, finish := h.begin(h.classes, e.ID)
	defer finish()
	h.log.question(e, score)
	switch reply {
	case "error":
		return event.ClassUrgent, errors.New("the call failed")
	case "panic":
		panic("the host has a bug")
	}
	return event.Class(reply), nil
}
