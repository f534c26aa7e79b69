// Package rules applies the owner's own rules, from attention.json.
package rules

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// decisions has the decision for each action. The contract's list of reasons is
// closed, so a rule uses the nearest, and its own name says the rest.
var decisions = map[config.Action]decide.Decision{
	config.ThenDrop:        decide.Drop(event.ReasonSenderDenied),
	config.ThenContext:     decide.Context(),
	config.ThenDigest:      decide.Digest(event.ReasonNoise),
	config.ThenBackground:  decide.Lane(work.Background),
	config.ThenActionable:  decide.Lane(work.Actionable),
	config.ThenInteractive: decide.Lane(work.Interactive),
}

// Apply returns the decider that gives the decision of the first rule that matches.
func Apply() decide.Decider {
	var e pattern.Event // kept between events, so that matching allocates little
	return func(f *decide.Facts) decide.Decision {
		e.Reset(f.Event)
		defer e.Reset(nil)
		for i := range f.Policy.Rules {
			if r := &f.Policy.Rules[i]; r.When.Match(&e) && (len(r.Unless) == 0 || !r.Unless.Match(&e)) {
				return decisions[r.Then].By(r.Name)
			}
		}
		return decide.Pass
	}
}
