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
	voterShare    = 0.9  // of the nearest example's likeness, for another to vote too
)

// neighbourShare is the say that neighbours have beside a classifier that has its full say.
const neighbourShare = 0.3

// targets gives the points that each label asks for, in place of the built-in judgement's.
var targets = [...]float64{Unimportant: -40, Ordinary: 0, Important: 40}

// nearest returns the example that is most like an event, apart from skip. It is nil if
// none has anything in common with the event.
func (m *Model) nearest(eventFeatures []uint32, skip *Example) (nearest *Example, likeness float64) {
	subject := subjectOf(eventFeatures)
	for i := range m.examples {
		x := &m.examples[i]
		l := cosine(subject, subjectOf(x.Features))
		if x != skip && (l > likeness || l > 0 && l == likeness && x.Prior >= nearest.Prior) {
			nearest, likeness = x, l
		}
	}
	return nearest, likeness
}

// kindLikeness returns the likeness to an example that makes an event one of its kind.
func (m *Model) kindLikeness(x *Example) float64 {
	if _, sibling := m.nearest(x.Features, x); sibling >= leastLikeness {
		return max(leastLikeness, siblingShare*sibling)
	}
	return loneLikeness
}

// vote returns the points that an event's nearest examples ask for. Its confidence, from
// 0 to 1, falls as they disagree and as they fade.
func (m *Model) vote(eventFeatures []uint32, nearestLikeness float64) (target, confidence float64) {
	subject := subjectOf(eventFeatures)
	var votes [len(targets)]float64
	var all, freshest float64
	for i := range m.examples {
		if x := &m.examples[i]; cosine(subject, subjectOf(x.Features)) >= voterShare*nearestLikeness {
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

// cosine returns the cosine similarity of two sorted sets.
func cosine(a, b []uint32) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	if shared == 0 {
		return 0
	}
	return float64(shared) / math.Sqrt(float64(len(a)*len(b)))
}
