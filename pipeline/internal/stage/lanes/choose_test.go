package lanes_test

import (
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestATurnBehindTheHeadCanBeFoundCutAndSent(t *testing.T) {
	set := work.NewSet(new(uint64))
	l := lanes.New(set)
	st.Equal(t, "empty at first", l.Empty(), true)
	head := l.Enqueue(st.Batch(set, work.Actionable, 1, 10))
	behind := l.Enqueue(st.Batch(set, work.Actionable, 1, 11, 12))
	st.Equal(t, "arrivals, twice", []int{len(l.TakeArrivals(work.Actionable)), len(l.TakeArrivals(work.Actionable))}, []int{2, 0})
	st.Equal(t, "only the head is ready", slices.Equal(slices.Collect(l.Ready(work.Actionable)), []*work.Batch{head}), true)

	front := l.Cut(behind, 1)
	st.Equal(t, "the line", []bool{l.ReadyHead(behind) == head, l.Behind(head) == front, l.Behind(front) == behind}, []bool{true, true, true})
	l.BeginCall(front, work.Actionable)
	st.Equal(t, "the head waits meanwhile", []bool{l.ReadyHead(head) == nil, len(slices.Collect(l.Ready(work.Actionable))) == 0}, []bool{true, true})
	l.EndCall(front, work.Actionable)
	l.Remove(front)
	st.Equal(t, "and then goes", l.Next(work.Actionable) == head, true)
}
