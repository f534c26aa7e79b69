package model

import "math"

const (
	// pointsPerLogit turns log odds into the points of a score.
	pointsPerLogit = 10
	// evenPrior is the prior at which the shipped settings promote an event: even odds.
	evenPrior = 15
	rounds    = 20
)

// inputs are what a calibration weighs: a constant, the built-in judgement, and the
// evidence of the words and of the sender.
type inputs [4]float64

func inputsOf(e evidence, prior int) inputs {
	return inputs{1, float64(prior-evenPrior) / pointsPerLogit, e.words, e.sender}
}

// A calibration is a logistic regression that says how far to believe each input.
type calibration inputs

var (
	// initial believes the built-in judgement, and the classifier only a little.
	initial = calibration{0, 1, 0.75, 0.75}
	// inertia says how much evidence it takes to move each weight from its initial value.
	inertia = 1.0
)

func (c *calibration) logOdds(in inputs) (sum float64) {
	for i := range in {
		sum += c[i] * in[i]
	}
	return sum
}

// points returns how far the calibrated judgement of an event is from the built-in one.
func (c *calibration) points(e evidence, prior int) float64 {
	return pointsPerLogit*c.logOdds(inputsOf(e, prior)) - float64(prior-evenPrior)
}

// calibrate tries the classifier on each example with that example left out. So where
// the words do not predict the labels they come to count for nothing, and where the
// built-in judgement does not, it comes to count for nothing too.
func calibrate(examples []Example, b *bayes) calibration {
	type trial struct {
		inputs
		outcome, weight float64
	}
	trials := make([]trial, len(examples))
	for i := range examples {
		x := &examples[i]
		outcome, class := 0.0, b.all.other
		if x.Label == Important {
			outcome, class = 1, b.all.important
		}
		balance := float64(min(b.all.important, b.all.other) / class)
		trials[i] = trial{inputsOf(b.evidenceWithout(x), x.Prior), outcome, balance * x.weight()}
	}

	// This is coordinate ascent. Dividing by a bound on the curvature keeps a step from overshooting.
	c := initial
	for range rounds {
		for i := range c {
			slope, curvature := inertia*(initial[i]-c[i]), inertia
			for _, t := range trials {
				predicted := 1 / (1 + math.Exp(-c.logOdds(t.inputs)))
				slope += t.weight * (t.outcome - predicted) * t.inputs[i]
				curvature += t.weight * t.inputs[i] * t.inputs[i] / 4
			}
			c[i] += slope / curvature
			if i > 0 {
				c[i] = max(0, c[i]) // Evidence may be worthless, but it never means its opposite.
			}
		}
	}
	return c
}
