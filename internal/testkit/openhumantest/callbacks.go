package openhumantest

import (
	"context"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	rememberedTurns = 1024
	cachedClasses   = 256
	classLifetime   = 10 * time.Minute
)

// A cachedClass spares one later turn of that event its model call.
type cachedClass struct {
	event event.Ref
	until time.Time
}

func (h *Host) deliver(ctx context.Context, call *bus.Call) (any, error) {
	var arg struct {
		Turn event.Turn `json:"turn"`
	}
	if err := call.Decode(&arg); err != nil {
		return nil, err
	}
	turn := arg.Turn
	h.mu.Lock()
	defer h.mu.Unlock()
	h.report.Deliveries++
	if slices.Contains(h.accepted, turn.ID) || h.results[turn.ID] {
		return event.Answer{Status: event.StatusAccepted}, nil
	}

	lastAttempt := turn.Attempt >= h.maxAttempts["teq.lane."+string(turn.Lane)]
	answer := h.run(ctx, turn, lastAttempt)
	switch answer.Status {
	case event.StatusAccepted:
		h.accepted = latest(append(h.accepted, turn.ID), rememberedTurns)
		h.report.Turns = append(h.report.Turns, turn)
		return answer, nil
	case event.StatusRejected:
		h.report.Rejected++
	case event.StatusRetry:
		if lastAttempt {
			h.report.Exhausted++
		}
	}
	// The host keeps no count of its own, so even "busy" on the last attempt is a death.
	if answer.Status == event.StatusRejected || lastAttempt {
		for _, e := range turn.Events {
			h.report.Notices = append(h.report.Notices, e.Ref())
		}
	}
	return answer, nil
}

// run gives a turn's pinned events to their agent, and then has the rest triaged.
func (h *Host) run(ctx context.Context, turn event.Turn, lastAttempt bool) event.Answer {
	triggers := slices.DeleteFunc(slices.Clone(turn.Events), h.isPinned)
	single := len(turn.Events) == 1 && turn.Lane != event.LaneDigest
	if len(turn.Events) == 0 || single && !hasUsableRaw(turn.Events[0]) {
		return event.Answer{Status: event.StatusRejected, Detail: "the turn has no usable trigger"}
	}
	if len(triggers) < len(turn.Events) {
		mixed := slices.ContainsFunc(turn.Events, func(e event.Event) bool { return e.Source != turn.Events[0].Source })
		if mixed {
			h.report.Mixed++
		}
		answer := h.runAgent(ctx)
		succeeded := answer.Status == event.StatusAccepted
		if !mixed && (succeeded || lastAttempt) {
			h.results[turn.ID] = true
		}
		if !succeeded || len(triggers) == 0 {
			return answer
		}
	}
	if single && h.takeClass(triggers[0].Ref()) {
		return event.Answer{Status: event.StatusAccepted}
	}
	return h.triage(ctx)
}

func (h *Host) classify(ctx context.Context, call *bus.Call) (any, error) {
	var arg struct {
		Event event.Event `json:"event"`
	}
	if err := call.Decode(&arg); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.isPinned(arg.Event) {
		if h.triage(ctx).Status != event.StatusAccepted {
			return nil, bus.Errorf("ai.tinyhumans.tinyeventqueues.Error.Host", "triage is unavailable")
		}
		h.classes = latest(append(h.classes, cachedClass{arg.Event.Ref(), time.Now().Add(h.scaled(classLifetime))}), cachedClasses)
	}
	h.report.Classified++
	return map[string]event.Class{"class": event.ClassActionable}, nil
}

func (h *Host) takeClass(ref event.Ref) bool {
	before := len(h.classes)
	h.classes = slices.DeleteFunc(h.classes, func(c cachedClass) bool { return c.event == ref && time.Now().Before(c.until) })
	return len(h.classes) < before
}

func (h *Host) isPinned(e event.Event) bool { return slices.Contains(h.options.Pinned, e.Source) }

// hasUsableRaw reports whether the host can rebuild a trigger from an event.
func hasUsableRaw(e event.Event) bool {
	var raw struct {
		Kind         string  `json:"kind"`
		ReceivedAtMS *uint64 `json:"received_at_ms"`
	}
	return json.Unmarshal(e.Raw, &raw) == nil && raw.Kind != "" && raw.ReceivedAtMS != nil
}

func latest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
