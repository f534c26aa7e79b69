package bodies_test

import (
	"math"
	"slices"
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestBeforeVisitsEveryBody(t *testing.T) {
	s := newStored(t)
	s.add(900, 0)
	s.commit()
	s.add(5, 0) // These are not written yet.
	for _, number := range s.numbers() {
		if number%3 == 0 || number >= 256 && number < 512 {
			s.Release(number, 0)
			delete(s.live, number)
		}
	}
	var visited []uint64
	for number, found := s.Before(math.MaxUint64); found; number, found = s.Before(number) {
		visited = append(visited, number)
	}
	slices.Reverse(visited)
	st.Equal(t, "numbers", visited, s.numbers())
	st.Equal(t, "next", s.Next(), uint64(905))
}
