package bodies

import (
	"cmp"
	"slices"
)

// Next returns the number that the next body will have.
func (b *Bodies) Next() uint64 { return *b.next }

// Before returns the highest number below end that has a body. Since a body keeps its
// number, a walk by it can go on in a later step, wherever the items have moved.
func (b *Bodies) Before(end uint64) (number uint64, found bool) {
	end = min(end, *b.next)
	for ; end > 0 && b.unwritten(end-1) != nil; end-- {
		if b.unwritten(end-1).event != nil {
			return end - 1, true
		}
	}
	above, _ := slices.BinarySearchFunc(b.packs, end, func(p *pack, n uint64) int { return cmp.Compare(p.first, n) })
	for _, p := range slices.Backward(b.packs[:above]) {
		for n := min(end, p.first+packSpan); n > p.first && !p.empty(); n-- {
			if p.holds(n - 1) {
				return n - 1, true
			}
		}
	}
	return 0, false
}
