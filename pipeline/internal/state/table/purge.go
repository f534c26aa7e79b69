package table

// A changed or deleted row stays in the log's older segments, and a checkpoint leaves some
// of those in the store as spares. To be rid of every old row, call StartCheckpoint,
// commit until the log is not busy, call DropSpares, and commit likewise again.

// StartCheckpoint begins a checkpoint, in place of any that is under way.
func (l *Log) StartCheckpoint() { l.checkpoint = &checkpoint{first: l.span.Next} }

// DropSpares has the obsolete segments deleted that were kept for overwriting.
func (l *Log) DropSpares() {
	for _, slot := range l.spare {
		l.pool.Retire(slot)
	}
	l.spare = nil
}
