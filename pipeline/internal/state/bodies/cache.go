package bodies

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"

// generationBytes is half of the memory that decoded bodies may take.
const generationBytes = 2 << 20

// A cache holds the bodies written or read lately, each with its analysis, in two
// generations. When the young one is full it replaces the old.
type cache struct {
	young, old map[uint64]*analysis.Analysis
	bytes      int // of young

	// The stages ask for one body many times in a row, so the last that was found is at hand.
	last       *analysis.Analysis
	lastNumber uint64
}

func (c *cache) get(number uint64) *analysis.Analysis {
	if c.last == nil || c.lastNumber != number {
		c.last, c.lastNumber = c.young[number], number
	}
	if c.last == nil {
		c.last = c.old[number]
	}
	return c.last
}

func (c *cache) put(number uint64, a *analysis.Analysis) {
	if c.young == nil || c.bytes >= generationBytes {
		c.young, c.old, c.bytes = map[uint64]*analysis.Analysis{}, c.young, 0
	}
	c.young[number] = a
	c.bytes += weigh(a.Event) + analysis.MaxBytes
}

func (c *cache) remove(number uint64) {
	if a := c.young[number]; a != nil {
		c.bytes -= weigh(a.Event) + analysis.MaxBytes
		delete(c.young, number)
	}
	delete(c.old, number)
	c.last = nil
}
