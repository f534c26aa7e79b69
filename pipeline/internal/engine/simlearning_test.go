package engine

import (
	"slices"
	"strconv"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// labels returns feedback, with no sense to it, about a few of the events sent so far.
func (s *simulation) labels() (labels []event.Feedback) {
	for range min(len(s.traffic.sent), pick(s.rng, 0, 1, 8)) {
		e := pick(s.rng, s.traffic.sent...)
		labels = append(labels, event.Feedback{Event: e.Ref(), Important: chance(s.rng, 30)})
	}
	return labels
}

// teach returns an owner's feedback, or now and then an order to forget it.
func (s *simulation) teach() *Task {
	labels, forget := s.labels(), chance(s.rng, 10)
	var result event.FeedbackResult
	return &Task{Run: func(state *State) (bool, error) {
		if forget {
			state.Teacher.ForgetFeedback(event.FeedbackScope{Source: "hook"})
		}
		return state.Teacher.Feedback(labels, &result), nil
	}}
}

// checkLearning checks that no feedback has demoted a person's message or a critical alert.
func (s *simulation) checkLearning(settled []Settled) {
	for i := range settled {
		x := settled[i].Explanation()
		if x.Terms == nil || x.Terms.Learned >= 0 {
			continue
		}
		s.demoted++
		ref, rules := x.Outcome.Event, x.Outcome.Rules
		number, _ := strconv.Atoi(ref.ID)
		require(!policy.IsPerson(&s.traffic.sent[number]), "learning demoted %v, which a person said", ref)
		require(!slices.Contains(rules, event.RuleCritical) || slices.Contains(rules, event.RuleReminder), "learning demoted the critical %v", ref)
	}
}

func TestTheSimulationLearns(t *testing.T) {
	demoted := 0
	for seed := range uint64(10) {
		s := newSimulation(seed + 1)
		if err := s.run(); err != nil {
			t.Fatalf("seed %d: %v", seed+1, err)
		}
		demoted += s.demoted
	}
	if demoted == 0 {
		t.Error("learning demoted nothing, so its limits were never checked")
	}
}
