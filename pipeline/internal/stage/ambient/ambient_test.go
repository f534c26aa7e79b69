package ambient_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ambient"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func newKept() (*work.Set, *ambient.Kept) {
	set := work.NewSet(new(uint64))
	return set, ambient.New(set, work.Ambient, set.Remove)
}

func TestTheOldestBeyondTheLimitGoesWithItsEdits(t *testing.T) {
	set, k := newKept()
	k.Add(work.Names{Thread: 1}, st.Item(set, 1), 2, 10)
	set.Absorb(set.Find(st.Key(1)), st.Item(set, 2))
	k.Add(work.Names{Thread: 1}, st.Item(set, 3), 2, 10)
	st.Equal(t, "an edit counts towards the limit", set.Find(st.Key(1)) == nil, false)
	k.Add(work.Names{Thread: 2}, st.Item(set, 4), 2, 10)
	k.Add(work.Names{Thread: 1}, st.Item(set, 5), 2, 10)
	st.Equal(t, "the edit", set.Find(st.Key(2)), nil)
	st.Holds(t, set, k.Take(1, 0), 3, 5)
	st.Holds(t, set, k.Take(1, 0))
	st.Equal(t, "names left", k.Len(), 1)
}

func TestWhatIsTakenHasNotExpiredAndNeverDoes(t *testing.T) {
	set, k := newKept()
	k.Add(work.Names{Thread: 1}, st.Item(set, 1), 9, 10)
	k.Add(work.Names{Thread: 1}, st.Item(set, 2), 9, 11)
	k.Add(work.Names{Thread: 2}, st.Item(set, 3), 9, 10)
	st.Holds(t, set, k.Take(2, 10))
	taken := k.Take(1, 10)
	st.Equal(t, "Expire", k.Expire(100), false)
	st.Holds(t, set, taken, 2)
}

func TestExpiryGoesOldestFirstAndLeavesNothingAfterARestart(t *testing.T) {
	before, k := newKept()
	k.Add(work.Names{Thread: 1}, st.Item(before, 1), 9, 10)
	k.Add(work.Names{Thread: 2}, st.Item(before, 2), 9, 20)
	k.Add(work.Names{Thread: 1}, st.Item(before, 3), 9, 30)
	set, k := newKept()
	for _, b := range st.Restore(t, before, set) {
		k.Restore(b)
	}
	st.Equal(t, "Expire too soon", k.Expire(9), false)
	for body := uint64(1); body <= 3; body++ {
		st.Equal(t, "Expire", k.Expire(int64(max(20, 10*body))), true)
		left, _ := set.Backlog()
		st.Equal(t, "items left, and whether the oldest went", []any{left, set.Find(st.Key(body)) == nil}, []any{3 - body, true})
	}
	for _, b := range set.Batches() {
		t.Errorf("an empty batch is left: %+v", b)
	}
}

func TestWhatIsReturnedGoesBeforeWhatCameSince(t *testing.T) {
	set, k := newKept()
	k.Add(work.Names{Thread: 1}, st.Item(set, 1), 9, 10)
	k.Add(work.Names{Thread: 1}, st.Item(set, 2), 9, 10)
	taken := k.Take(1, 0)
	k.Add(work.Names{Thread: 1}, st.Item(set, 3), 9, 20)
	k.Return(1, taken, 2)
	st.Holds(t, set, k.Take(1, 0), 2, 3)
}
