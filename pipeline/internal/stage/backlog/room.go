package backlog

// A step is one pass of the engine over its stages, and ends in one commit. These
// constants bound that commit's estimated size. They leave room, within what every backend
// allows, for one last change of the largest kind and for compacting the stored records.
const (
	// ShareBytes is what each stage may add, so that a flood in one starves no other.
	ShareBytes = 256 << 10
	stepBytes  = 2 << 20
)

// Within calls next until it has nothing to do, or has added the given number of
// bytes to the step.
func (s *Backlog) Within(bytes int, next func() bool) {
	s.Allow(bytes)
	for more := true; more; {
		more = s.Room() && next()
	}
}

// Allow lets the stage that runs next add so many bytes to the step.
func (s *Backlog) Allow(bytes int) { s.limit = min(s.Size()+bytes, stepBytes) }

// Size estimates the bytes that a commit would write now.
func (s *Backlog) Size() int {
	return s.Log.Pending() + s.Bodies.Pending() + s.Ledger.Pending() + s.Recent.Pending() + s.ExtraBytes
}

// Room reports whether the running stage may make one more change. If not, it sets More,
// so that the stage goes on in the next step.
func (s *Backlog) Room() bool {
	if s.Err == nil && s.Size() < s.limit {
		return true
	}
	s.More = true
	return false
}

// Changed reports whether there is anything to commit.
func (s *Backlog) Changed() bool { return s.RootChanged || s.Size() > 0 || s.Busy() }

// Busy reports whether the stored records need more compacting or erasing.
func (s *Backlog) Busy() bool { return s.Log.Busy() || s.Ledger.Busy() || s.Bodies.Busy(s.Clock.Now) }

// Spare is like Room, for a change that can wait. It does not ask for another step.
func (s *Backlog) Spare() bool { return s.Size() < s.limit }

// A task that goes through many events takes many short steps, so that deliveries go on
// in between. In each, it stops after ScanEvents events or ScanReads reads of the store.
const (
	ScanEvents = 256
	ScanReads  = 16
)

// ScanBudget returns a function that reports whether a task may read more in this step.
func (s *Backlog) ScanBudget() (allows func() bool) {
	limit := *s.Reads + ScanReads
	return func() bool { return s.Err == nil && *s.Reads < limit }
}
