package backlog

// A step is one commit, and these bound its estimated size. With the largest
// single move and the upkeep, it stays inside what every backend allows.
const (
	// ShareBytes is what each stage may add, so that a flood in one starves no other.
	ShareBytes = 256 << 10
	stepBytes  = 2 << 20
)

// Within calls next until it has nothing to do, or has added bytes to the step.
func (s *Backlog) Within(bytes int, next func() bool) {
	s.Allow(bytes)
	for more := true; more; {
		more = s.Room() && next()
	}
}

// Allow gives the next stage its share of the step.
func (s *Backlog) Allow(bytes int) { s.limit = min(s.Size()+bytes, stepBytes) }

// Size estimates the bytes that a commit would write now.
func (s *Backlog) Size() int {
	return s.Log.Pending() + s.Bodies.Pending() + s.Ledger.Pending() + s.Recent.Pending() + s.ExtraBytes
}

// Room reports whether the step can take one more move.
func (s *Backlog) Room() bool {
	if s.Err == nil && s.Size() < s.limit {
		return true
	}
	s.More = true
	return false
}

// Changed reports whether there is anything to commit.
func (s *Backlog) Changed() bool { return s.RootChanged || s.Size() > 0 || s.Busy() }

// Busy reports whether the stored records need more upkeep.
func (s *Backlog) Busy() bool { return s.Log.Busy() || s.Ledger.Busy() || s.Bodies.Busy(s.Clock.Now) }

// Spare is Room for a move that can wait, and so asks for no further step.
func (s *Backlog) Spare() bool { return s.Size() < s.limit }
