package model

import (
	"math"
	"slices"
)

// An index is an inverted index of the examples' subjects. With it an event is compared
// only with the features that it shares with each example, and not with all of theirs.
type index struct {
	// postings has an entry for each feature of each subject, in order: the feature in
	// the upper half, and the position of the example in the lower.
	postings []uint64
	sizes    []int // of each example's subject
}

func newIndex(examples []Example) index {
	x := index{sizes: make([]int, len(examples))}
	total := 0
	for i := range examples {
		x.sizes[i] = len(subjectOf(examples[i].Features))
		total += x.sizes[i]
	}
	x.postings = make([]uint64, 0, total) // exactly, since a full model is near its limit of memory
	for i := range examples {
		for _, f := range subjectOf(examples[i].Features) {
			x.postings = append(x.postings, uint64(f)<<32|uint64(i))
		}
	}
	slices.Sort(x.postings)
	return x
}

// compare sets likenesses to the cosine similarity between subject and that of each example.
func (x *index) compare(subject []uint32, likenesses []float64) {
	clear(likenesses)
	for _, f := range subject {
		first, _ := slices.BinarySearch(x.postings, uint64(f)<<32)
		for _, posting := range x.postings[first:] {
			if uint32(posting>>32) != f {
				break
			}
			likenesses[uint32(posting)]++
		}
	}
	size, norm := -1, 0.0
	for i, shared := range likenesses {
		// Most subjects have the largest size, so the root can usually be used again.
		if x.sizes[i] != size {
			size = x.sizes[i]
			norm = math.Sqrt(float64(max(1, len(subject)*size)))
		}
		likenesses[i] = shared / norm
	}
}
