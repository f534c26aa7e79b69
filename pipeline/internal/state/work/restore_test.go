package work_test

import (
	"slices"
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// salvage loads a disk whose log is damaged, and refuses the batch that starts
// with one body. It returns the bodies of each batch kept, and those deleted.
func (s *saved) salvage(t *testing.T, refused uint64) (kept [][]uint64, deleted []uint64) {
	t.Helper()
	set := work.NewSet(&s.order)
	st.Must(t, table.NewLog(&s.disk.Span, st.Tables(set.Tables())...).Load(s.disk))
	for _, it := range set.Salvage(func(_ *work.Batch, items []*work.Item) bool { return items[0].Body != refused }) {
		deleted = append(deleted, it.Body)
	}
	batches, err := set.Restore()
	st.Must(t, err)
	for _, b := range batches {
		kept = append(kept, st.Bodies(set, b))
	}
	slices.Sort(deleted)
	return kept, deleted
}

// commitAndLose makes a commit whose record then goes missing.
func (s *saved) commitAndLose(t *testing.T) {
	writes := s.log.Seal(nil, false)
	st.Equal(t, "records", len(writes), 1)
}

func TestSalvageDeletesABatchWithAMissingItem(t *testing.T) {
	s := newSaved(t)
	st.Batch(s.Set, 0, 1, 1, 2)
	broken := st.Batch(s.Set, 0, 2, 3)
	s.commit(t)
	s.Append(broken, st.Item(s.Set, 4))
	s.commitAndLose(t)
	s.TouchItem(s.Find(st.Key(3)))
	s.commit(t)

	kept, deleted := s.salvage(t, 0)
	st.Equal(t, "kept", kept, [][]uint64{{1, 2}})
	st.Equal(t, "deleted", deleted, []uint64{3})
}

func TestSalvageTrustsNeitherOfTwoReferences(t *testing.T) {
	s := newSaved(t)
	outdated, other := st.Batch(s.Set, 0, 1, 1), st.Batch(s.Set, 0, 2, 2)
	st.Batch(s.Set, 0, 3, 3)
	s.commit(t)
	s.Remove(s.Find(st.Key(1)))
	s.Discard(outdated)
	s.commitAndLose(t)
	s.Append(other, st.Item(s.Set, 4)) // with the ID that 1 had
	s.commit(t)

	kept, deleted := s.salvage(t, 0)
	st.Equal(t, "kept", kept, [][]uint64{{3}})
	st.Equal(t, "deleted", deleted, []uint64{2, 4})
}

func TestSalvageKeepsATurnAndItsContextOrNeither(t *testing.T) {
	s := newSaved(t)
	s.AddContext(st.Batch(s.Set, 0, 1, 1), st.Batch(s.Set, 0, 1, 2))
	s.commit(t)
	for refused, want := range [][]uint64{nil, {1, 2}, {1, 2}} {
		kept, deleted := s.salvage(t, uint64(refused))
		st.Equal(t, "deleted", deleted, want)
		st.Equal(t, "batches kept", len(kept), 2-len(want))
	}
}
