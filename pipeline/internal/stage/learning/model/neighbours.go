package model

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

// Two events are of one kind if their likeness, from 0 to 1, is high enough. How high
// depends on how much that kind's labelled events vary among themselves.
const (
	leastLikeness = 0.4
	loneLikeness  = 0.6  // for an example that has no other like it
	siblingShare  = 0.75 // of the likeness between an example and the nearest other
	sureLikeness  = 0.8  // for labels of one sort alone to demote an event that reports trouble or asks for something
	voterShare    = 0.9  // of the nearest example's likeness, for another to vote too
)

// neighbourShare is the say that neighbours have beside a classifier that has its full say.
const neighbourShare = 0.3

// targets gives the points that each label asks for, in place of the built-in judgement's.
var targets = [...]float64{Unimportant: -40, Ordinary: 0, Important: 40}

// nearest returns the position of the example that is most like an event, given the
// likeness of each. It is -1 if none has anything in common with the event.
func (m *Model) nearest(likenesses []float64) (nearest int, likeness float64) {
	nearest = -1
	for i, l := range likenesses {
		if l >= likeness && l > 0 && (l > likeness || m.examples[i].Prior >= m.examples[nearest].Prior) {
			nearest, likeness = i, l
		}
	}
	return nearest, likeness
}

// neededLikeness returns how like an example an event must be for its label to count.
//
// Two shared words can make a short request seem to be of one kind with another. Labels both
// ways correct such a mistake. The fewer of those there are, the more alike it must be before
// the built-in judgement, which gave it the points in prior, is overruled.
func (m *Model) neededLikeness(example, prior int) float64 {
	needed := m.kindLikeness(example)
	if prior > 0 && m.examples[example].Label != Important {
		needed += (1 - m.contrast) * max(0, sureLikeness-needed)
	}
	return needed
}

// kindLikeness returns the likeness to an example that makes an event one of its kind.
// It works that out when it is first needed.
func (m *Model) kindLikeness(example int) float64 {
	if m.kinds[example] == 0 {
		likenesses := make([]float64, len(m.examples))
		m.subjects.compare(subjectOf(m.examples[example].Features), likenesses)
		likenesses[example] = 0
		m.kinds[example] = loneLikeness
		if _, sibling := m.nearest(likenesses); sibling >= leastLikeness {
			m.kinds[example] = max(leastLikeness, siblingShare*sibling)
		}
	}
	return m.kinds[example]
}

// vote returns the points that an event's nearest examples ask for. Its confidence, from
// 0 to 1, falls as they disagree and as they fade.
func (m *Model) vote(likenesses []float64, nearestLikeness float64) (target, confidence float64) {
	var votes [len(targets)]float64
	var all, freshest float64
	for i := range m.examples {
		if x := &m.examples[i]; likenesses[i] >= voterShare*nearestLikeness {
			votes[x.Label] += x.weight()
			all += x.weight()
			freshest = max(freshest, x.Fade)
		}
	}
	for label, weight := range votes {
		target += targets[label] * weight / all
	}
	return target, freshest * math.Abs(2*votes[Important]/all-1)
}

// subjectOf returns the features that say what an event is about. Its later words are
// left out, since those may be a footer that every event of its source has.
func subjectOf(eventFeatures []uint32) []uint32 {
	if lead := features.Lead(eventFeatures); len(lead) > 0 {
		return lead
	}
	return eventFeatures
}
