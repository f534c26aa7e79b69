package engine

import (
	"context"
)

// EraseEnded erases the bodies of the events that have ended, without the delay that
// otherwise lets them share a rewrite. It comes before [Engine.Unload], since nothing
// is erased while the pipeline is stopped. Once hurry reports true, it leaves the rest
// to the commit of Unload and to the next owner.
func (e *Engine) EraseEnded(ctx context.Context, hurry func() bool) (err error) {
	s := e.state
	if s == nil {
		return nil
	}
	defer e.dropOnFailure(&err)
	s.reader.ctx = ctx
	s.Bodies.EraseNow()
	for s.Bodies.Busy(s.Clock.Now) && !hurry() {
		if err := e.commit(ctx, false); err != nil {
			return err
		}
	}
	return nil
}
