package work_test

import (
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestDetachFlagged(t *testing.T) {
	s := newSaved(t)
	b := s.New(work.Ingress, 0, 0)
	add := func(body uint64, flags work.ItemFlags) {
		it := &work.Item{Body: body, Key: st.Key(body), Flags: flags}
		s.Add(it)
		s.Append(b, it)
	}
	for body, flags := range []work.ItemFlags{work.Erased, 0, work.Erased, work.Erased, 0, work.Erased} {
		add(uint64(body), flags)
	}
	st.Equal(t, "flagged before", s.HasFlagged(b, work.Erased), true)
	for _, it := range s.DetachFlagged(b, work.Erased) {
		s.Remove(it)
	}
	st.Equal(t, "flagged after", s.HasFlagged(b, work.Erased), false)
	add(6, 0)
	batches, err := s.restart(t)
	st.Must(t, err)
	var left []uint64
	for it := range s.Items(batches[0]) {
		left = append(left, it.Body)
	}
	st.Equal(t, "left", left, []uint64{1, 4, 6})
}
