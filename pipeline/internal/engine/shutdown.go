package engine

import "context"

// EraseEnded erases the bodies of the events that have ended, and the kept lines that have
// expired, without the delay that otherwise lets them share a rewrite. It comes before
// [Engine.Unload], since nothing is erased while the pipeline is stopped. Once hurry
// reports true, it leaves the rest to the commit of Unload and to the next owner.
func (e *Engine) EraseEnded(ctx context.Context, hurry func() bool) (err error) {
	s := e.state
	if s == nil {
		return nil
	}
	defer e.dropOnFailure(&err)
	s.reader.ctx = ctx
	s.Clock.Now = s.root.now // There may have been no step since the load.
	s.Bodies.EraseNow()
	if s.Compaction.Unfinished() {
		s.CompactWithin(0)
	}
	for !hurry() {
		s.stage(s.ExpireLinesNow)
		s.AdvanceCompaction()
		if s.Err != nil || !s.Bodies.Busy(s.Clock.Now) && !s.Compaction.Unfinished() {
			return s.Err
		}
		if err := e.commit(ctx, false); err != nil {
			return err
		}
	}
	return nil
}
