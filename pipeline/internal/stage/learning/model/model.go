// Package model learns, from the labelled events of one source, how many points to add
// to the scores of its other events. It is a pure function of those examples.
//
// It has two parts. The nearest neighbours of an event speak for their own kind, which
// works from the first label on. Once there are labels both ways, a naive Bayes classifier
// also generalises from words and senders, as far as it proves right on the examples.
package model

// A Label is what was said about an event. The numbers are stored.
type Label uint8

// The labels.
const (
	Unimportant Label = iota // it belongs in the digest
	Ordinary                 // it deserves a turn, and no more
	Important                // it deserves to be promoted
)

// An Example is one labelled event.
type Example struct {
	Features []uint32
	Prior    int // the points that the built-in judgement gave to what the event says
	Label    Label
	Trust    float64 // from 0 to 1: how far to believe the label where labels disagree
	Fade     float64 // from 0 to 1: how much of its effect is left
}

func (x *Example) weight() float64 { return x.Trust * x.Fade }

// A Model is fitted to the examples of one source. It is not safe for concurrent use.
type Model struct {
	examples    []Example
	contrast    float64            // the say that the classifier has, from 0 to 1
	logOdds     map[uint32]float32 // the classifier, by feature
	calibration calibration
	subjects    index
	kinds       []float64 // for each example, the result of kindLikeness, or zero
	likenesses  []float64 // of each example to the event in hand
}

// Fit returns the model of examples, which it keeps.
func Fit(examples []Example) *Model {
	counts := count(examples)
	m := &Model{examples: examples, contrast: counts.contrast(), subjects: newIndex(examples)}
	m.kinds, m.likenesses = make([]float64, len(examples)), make([]float64, len(examples))
	if m.contrast > 0 {
		m.logOdds, m.calibration = counts.logOdds(), calibrate(examples, &counts)
	}
	return m
}

// Examples returns the number of examples that the model was fitted to.
func (m *Model) Examples() int { return len(m.examples) }

// Predict returns the points to add for an event, given those of the built-in judgement.
func (m *Model) Predict(features []uint32, prior int) float64 {
	var points float64
	if e := evidenceOf(features, func(f uint32) float32 { return m.logOdds[f] }); e != (evidence{}) {
		points = m.contrast * m.calibration.points(e, prior)
	}
	m.subjects.compare(subjectOf(features), m.likenesses)
	nearest, likeness := m.nearest(m.likenesses)
	if likeness < leastLikeness {
		return points
	}
	if likeness >= m.neededLikeness(nearest, prior) {
		// The neighbours have the whole say while the classifier has none.
		target, confidence := m.vote(m.likenesses, likeness)
		share := confidence * (1 - m.contrast*(1-neighbourShare*likeness))
		points += share * (target - float64(prior) - points)
	}
	// That "backup finished" is unimportant says nothing about "backup failed".
	if x := &m.examples[nearest]; prior > 0 && prior > x.Prior && x.Label != Important {
		return max(0, points)
	}
	return points
}

// Familiarity returns how like an event the nearest example is, from 0 to 1.
func (m *Model) Familiarity(features []uint32) float64 {
	m.subjects.compare(subjectOf(features), m.likenesses)
	nearest, likeness := m.nearest(m.likenesses)
	if nearest < 0 {
		return 0
	}
	return likeness * m.examples[nearest].Fade
}
