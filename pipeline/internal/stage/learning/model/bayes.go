package model

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

const (
	// smoothing is added to every count, so that one sighting of a word proves little.
	smoothing = 0.5
	// fullContrast is how many labels each way give the classifier its full say.
	fullContrast = 4
)

// A tally adds up the weights of examples, by whether they are important.
type tally struct{ important, other float32 }

func (t tally) plus(x *Example, times float64) tally {
	if x.Label == Important {
		t.important += float32(times * x.weight())
	} else {
		t.other += float32(times * x.weight())
	}
	return t
}

// bayes is a naive Bayes classifier. It gives both classes the same weight, however many
// labels each has, so that an owner who mostly says "unimportant" does not mute a source.
type bayes struct {
	all       tally
	byFeature map[uint32]tally
}

func count(examples []Example) bayes {
	var b bayes
	for i := range examples {
		b.all = b.all.plus(&examples[i], 1)
	}
	if b.contrast() == 0 {
		return b
	}
	b.byFeature = map[uint32]tally{}
	for i := range examples {
		for _, f := range examples[i].Features {
			b.byFeature[f] = b.byFeature[f].plus(&examples[i], 1)
		}
	}
	return b
}

// contrast rises from 0 to 1 as there come to be labels both ways. Without those, the words
// that all of a source's events have in common look as telling as any.
func (b *bayes) contrast() float64 {
	return min(1, float64(min(b.all.important, b.all.other))/fullContrast)
}

// evidence holds the log odds that an event is important, by its words and by its sender.
type evidence struct{ words, sender float64 }

// evidenceOf adds up the log odds of an event's features.
func evidenceOf(eventFeatures []uint32, logOdds func(feature uint32) float32) (e evidence) {
	for _, f := range eventFeatures {
		if features.IsSender(f) {
			e.sender = float64(logOdds(f))
		} else {
			e.words += float64(logOdds(f))
		}
	}
	// Words are not independent, so a long text must not count for many short ones.
	e.words /= math.Sqrt(float64(max(1, len(eventFeatures))))
	return e
}

// logOddsAmong returns the log odds that an event with this tally's feature is important.
func (t tally) logOddsAmong(all tally) float32 {
	const roundingError = 1e-3
	fewer := min(all.important, all.other)
	if fewer < roundingError {
		return 0
	}
	return float32(math.Log(float64((t.important*fewer/all.important + smoothing) / (t.other*fewer/all.other + smoothing))))
}

// logOdds returns the log odds of every feature that has been counted.
func (b *bayes) logOdds() map[uint32]float32 {
	odds := make(map[uint32]float32, len(b.byFeature))
	for f, t := range b.byFeature {
		odds[f] = t.logOddsAmong(b.all)
	}
	return odds
}

// evidenceWithout weighs the features of an example as if it had never been counted.
func (b *bayes) evidenceWithout(x *Example) evidence {
	all := b.all.plus(x, -1)
	return evidenceOf(x.Features, func(f uint32) float32 { return b.byFeature[f].plus(x, -1).logOddsAmong(all) })
}
