package work

import "math"

// Never is a time that does not come.
const Never = math.MaxInt64

// maxWaitMS, about 140,000 years, stands for any longer wait, so that adding
// waits to a time cannot overflow.
const maxWaitMS = 1 << 52

// Wait converts a setting or an after_ms to a length of time.
func Wait(ms uint64) int64 { return int64(min(ms, maxWaitMS)) }

// A Clock gives the time of one step in two ways.
type Clock struct {
	// Now measures waits. It never goes back, so setting the machine's clock back
	// strands nothing.
	Now int64
	// Wall is the machine's clock, for ticks, quiet hours, silences and outcomes.
	Wall int64
}

// FromWall returns the value that Now will have when Wall has the value given.
func (c Clock) FromWall(wall int64) int64 { return c.Now + min(wall-c.Wall, maxWaitMS) }

// ToWall is the inverse of FromWall, as a time in a payload.
func (c Clock) ToWall(now int64) uint64 { return uint64(max(0, c.Wall+(now-c.Now))) }
