package salience

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
)

// WeighLateness sets the age term of the score. Lateness alone demotes nothing, so
// the penalty stops where the event would go elsewhere than it would have on time.
// It runs after every other decider of the score.
func WeighLateness(f *decide.Facts) decide.Decision {
	wall, received, w := uint64(f.Clock.Wall), f.Event.ReceivedAtMS, f.Policy.Salience.Weights
	if wall <= received {
		return decide.Pass
	}
	minutes := (wall - received) / 60_000
	penalty := int(min(uint64(w.MaxAgePenalty), minutes*uint64(w.AgePenaltyPerMinute)))
	onTime := f.Score()
	for ; penalty > 0; penalty-- {
		f.Terms.Age = -penalty
		if goesTheSameWay(f.Policy, onTime, f.Score()) {
			return decide.Pass
		}
	}
	f.Terms.Age = 0
	return decide.Pass
}

// goesTheSameWay reports whether two scores earn the same lane, and whether the
// host is asked to classify both or neither.
func goesTheSameWay(p *policy.Policy, a, b int) bool {
	return lane(p, a, "") == lane(p, b, "") && p.IsBorderline(a) == p.IsBorderline(b)
}
