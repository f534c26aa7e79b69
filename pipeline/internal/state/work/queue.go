package work

import (
	"container/heap"
	"iter"
	"slices"
)

// A Queue yields batches by Due, and those due together by Order. A batch is
// in one queue at most. The zero value is empty.
type Queue struct{ heap batchHeap }

// Len counts the batches.
func (q *Queue) Len() int { return len(q.heap) }

// All visits the batches in no particular order. The queue must not change meanwhile.
func (q *Queue) All() iter.Seq[*Batch] { return slices.Values(q.heap) }

// Has reports whether b is in the queue.
func (q *Queue) Has(b *Batch) bool { return int(b.position) < len(q.heap) && q.heap[b.position] == b }

// Put adds b, or moves it after a change to its Due.
func (q *Queue) Put(b *Batch) {
	if q.Has(b) {
		heap.Fix(&q.heap, int(b.position))
	} else {
		heap.Push(&q.heap, b)
	}
}

// Remove takes b out, if it is in.
func (q *Queue) Remove(b *Batch) {
	if q.Has(b) {
		heap.Remove(&q.heap, int(b.position))
	}
}

// Due returns the first batch if it is due by now, and otherwise nil.
func (q *Queue) Due(now int64) *Batch {
	if len(q.heap) == 0 || q.heap[0].Due > now {
		return nil
	}
	return q.heap[0]
}

// Wake returns when the first batch is due, or Never.
func (q *Queue) Wake() int64 {
	if len(q.heap) == 0 {
		return Never
	}
	return q.heap[0].Due
}

type batchHeap []*Batch

func (h batchHeap) Len() int { return len(h) }

func (h batchHeap) Less(i, j int) bool {
	return h[i].Due < h[j].Due || h[i].Due == h[j].Due && h[i].Order < h[j].Order
}

func (h batchHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].position, h[j].position = int32(i), int32(j)
}

func (h *batchHeap) Push(x any) {
	b := x.(*Batch)
	b.position = int32(len(*h))
	*h = append(*h, b)
}

func (h *batchHeap) Pop() any {
	last := len(*h) - 1
	b := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return b
}
