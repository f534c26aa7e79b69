package work_test

import (
	"cmp"
	"slices"
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func batches(n int) (all []*work.Batch) {
	for order := range uint64(n) {
		all = append(all, &work.Batch{Order: order})
	}
	return all
}

func without(list []*work.Batch, b *work.Batch) []*work.Batch {
	return slices.DeleteFunc(list, func(other *work.Batch) bool { return other == b })
}

func TestQueueAgreesWithASortedList(t *testing.T) {
	random, all := st.Random(1), batches(8)
	var q work.Queue
	var model []*work.Batch
	for range 3000 {
		b := all[random.IntN(len(all))]
		st.Equal(t, "Has", q.Has(b), slices.Contains(model, b))
		if model = without(model, b); random.IntN(2) == 0 {
			q.Remove(b)
		} else {
			b.Due, model = random.Int64N(4), append(model, b)
			q.Put(b)
		}
		first := &work.Batch{Due: work.Never}
		if len(model) > 0 {
			first = slices.MinFunc(model, func(a, b *work.Batch) int { return cmp.Or(cmp.Compare(a.Due, b.Due), cmp.Compare(a.Order, b.Order)) })
		}
		if q.Len() != len(model) || q.Wake() != first.Due || q.Due(first.Due-1) != nil || len(model) > 0 && q.Due(first.Due) != first {
			t.Fatalf("wakes at %d for %+v, want %+v", q.Wake(), q.Due(work.Never), first)
		}
	}
}

func TestLinesAgreeWithSlices(t *testing.T) {
	random, all := st.Random(1), batches(8)
	lines, model := work.Lines{}, map[uint64][]*work.Batch{}
	for range 3000 {
		b := all[random.IntN(len(all))]
		key := b.Order % 2
		switch {
		case slices.Contains(model[key], b):
			lines.Remove(key, b)
			model[key] = without(model[key], b)
		case random.IntN(2) == 0 || len(model[key]) == 0:
			lines.Append(key, b)
			model[key] = append(model[key], b)
		default:
			at := random.IntN(len(model[key]))
			lines.InsertBefore(key, b, model[key][at])
			model[key] = slices.Insert(model[key], at, b)
		}
		var walked []*work.Batch
		for b := lines[key]; b != nil; b = lines.Behind(key, b) {
			walked = append(walked, b)
		}
		if _, kept := lines[key]; kept != (len(walked) > 0) || !slices.Equal(walked, model[key]) || !slices.Equal(slices.Collect(lines.All(key)), walked) {
			t.Fatalf("line %d is %v, want %v", key, walked, model[key])
		}
	}
}
