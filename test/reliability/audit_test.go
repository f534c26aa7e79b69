package reliability

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// audit holds the module's account of each accepted event against the agent's. It returns
// how many events each rule applied to.
func (w *recorder) audit(h *host) map[event.Rule]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	rules := map[event.Rule]int{}
	for _, e := range w.accepted {
		story := h.explain(e)
		if story.Outcome == nil {
			w.t.Fatalf("%s was accepted, and is lost", e.ID)
		}
		if !w.agrees(e, story) {
			w.t.Fatalf("%s ended as %+v, but the agent saw it in %q", e.ID, *story.Outcome, w.arrivals[e.ID].turnID)
		}
		for _, rule := range story.Outcome.Rules {
			rules[rule]++
		}
	}
	w.auditListing(h)
	return rules
}

// agrees reports whether an event's outcome is what the agent saw happen to it.
func (w *recorder) agrees(e event.Event, story event.Explanation) bool {
	outcome := story.Outcome
	came, sent := w.arrivals[e.ID]
	_, erased := w.erasures[e.Conversation]
	taken := sent && w.turns[came.turnID].taken
	asRecorded := came.text == e.Text && (came.turnID == outcome.TurnID || erased && outcome.TurnID == event.ErasedTurnID)
	switch {
	case e.Sender.Self || slices.Contains(outcome.Rules, event.OwnerRule("heartbeats")):
		return outcome.Disposition == event.Dropped && !sent
	case e.Kind == event.KindMessage && !e.Direct:
		return outcome.Disposition == event.Context && !sent
	case outcome.Disposition == event.Delivered, outcome.Disposition == event.Digest && !e.Direct:
		return asRecorded && taken
	case outcome.Disposition == event.Dead:
		// A turn that is in flight at too many kills is taken for their cause.
		return (story.DeadLetter != "" || erased) && (outcome.Reason == event.ReasonMaxAttempts || asRecorded && !taken)
	}
	return outcome.Disposition == event.Dropped && erased && slices.Contains(outcome.Rules, event.RuleErased)
}

// auditListing checks that the recent events are those that were accepted and not erased.
func (w *recorder) auditListing(h *host) {
	listed := map[string]int{}
	for query := (event.Query{Limit: event.MaxPageSize}); ; {
		page := call[event.Page](h, "ListEvents", query)
		for _, e := range page.Events {
			listed[e.Event.ID]++
		}
		if page.Next == "" {
			break
		}
		query.Before = page.Next
	}
	// The latest 100,000 are kept. Callers note theirs a little out of order, hence the margin.
	const listable = 99_000
	for _, e := range w.accepted[max(0, len(w.accepted)-listable):] {
		by, asked := w.erasures[e.Conversation]
		if !asked && listed[e.ID] != 1 || by != nil && listed[e.ID] != 0 {
			w.t.Fatalf("%s is listed %d times, and was erased: %t", e.ID, listed[e.ID], by != nil)
		}
	}
}
