package bodies

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

const (
	prefix   = "body/"
	packSpan = 256 // the most body numbers that one pack covers
)

// A pack is one stored record of bodies.
type pack struct {
	slot     keypool.Slot
	first    uint64 // the lowest number that it may hold
	sparseAt int64  // when it was first left with a released body, or Never
	overdue  bool   // its released bodies are to be erased without waiting; not stored
	id       table.ID
	live     [packSpan / 64]uint64 // a bit for each number from first
}

func (p *pack) Fields(c *record.Coder) {
	record.Uint(c, &p.slot)
	record.Uint(c, &p.first)
	record.Int(c, &p.sparseAt)
}

func (p *pack) empty() bool { return p.live == [packSpan / 64]uint64{} }

func (p *pack) holds(number uint64) bool {
	n := number - p.first
	return n < packSpan && p.live[n/64]&(1<<(n%64)) != 0
}

// flip marks a body as live, or a live one as released.
func (p *pack) flip(number uint64) {
	n := number - p.first
	p.live[n/64] ^= 1 << (n % 64)
}
