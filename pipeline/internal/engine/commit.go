package engine

import (
	"cmp"
	"context"
)

// overlapEvents is the fewest arrivals for which a step runs its stages during its
// commit. The turns of fewer start sooner if the one commit holds everything.
const overlapEvents = 8

// sealCommit gathers the state's changes, and returns the function that stores them.
// That function does not touch the state.
func (e *Engine) sealCommit(ctx context.Context, awaited bool) (store func() error, err error) {
	writes, err := e.state.seal(awaited)
	if err != nil {
		return nil, err
	}
	database, settled, root := e.database, e.state.Settled, e.coder.Append(nil, &e.state.root)
	return func() error {
		return e.namespace.Commit(ctx, root, writes, func() {
			e.recovered[database] = append(e.recovered[database], settled...)
		})
	}, nil
}

// commit stores the state's changes.
func (e *Engine) commit(ctx context.Context, awaited bool) error {
	store, err := e.sealCommit(ctx, awaited)
	if err != nil {
		return err
	}
	return store()
}

// commitOverlapped commits, and meanwhile runs the stages. It returns the effects of
// that commit alone.
func (e *Engine) commitOverlapped(ctx context.Context) (Effects, error) {
	s := e.state
	store, err := e.sealCommit(ctx, true)
	if err != nil {
		return Effects{}, err
	}
	effects := s.takeEffects()
	effects.Touched, effects.Committed, effects.Overlapped = true, true, true
	// The caller has yet to read the outcomes in effects, so the stages append to another list.
	s.Settled, s.reported = s.reported, s.Settled
	return effects, s.advanceDuring(store)
}

// advanceDuring runs the stages while another goroutine stores a commit, and returns
// when both have ended. What the stages change is left for the next commit. A stage
// that reads the store waits for the commit first, so the result does not depend on
// which of the two is quicker.
func (s *State) advanceDuring(store func() error) error {
	var err error
	defer s.reader.committing.Wait() // if a stage panics
	s.reader.committing.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				err = NewPanic(value)
			}
		}()
		err = store()
	})
	s.advance()
	s.reader.committing.Wait()
	return cmp.Or(err, s.Err)
}
