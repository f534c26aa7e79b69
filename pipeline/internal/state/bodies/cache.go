package bodies

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// generationBytes is half of the memory that decoded bodies may take.
const generationBytes = 2 << 20

// A cache holds the bodies written or read lately, in two generations. When
// the young one is full it replaces the old.
type cache struct {
	young, old map[uint64]*event.Event
	bytes      int // of young
}

func (c *cache) get(number uint64) *event.Event {
	if e := c.young[number]; e != nil {
		return e
	}
	return c.old[number]
}

func (c *cache) put(number uint64, e *event.Event) {
	if c.young == nil || c.bytes >= generationBytes {
		c.young, c.old, c.bytes = map[uint64]*event.Event{}, c.young, 0
	}
	c.young[number] = e
	c.bytes += weigh(e)
}

func (c *cache) remove(number uint64) {
	if e := c.young[number]; e != nil {
		c.bytes -= weigh(e)
		delete(c.young, number)
	}
	delete(c.old, number)
}
