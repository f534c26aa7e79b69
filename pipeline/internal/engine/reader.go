package engine

import (
	"context"
	"errors"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// renewEvery is how often an owner shows signs of life during a long load.
const renewEvery = time.Second

// A reader is the engine's store as a [record.Reader].
type reader struct {
	engine    *Engine
	ctx       context.Context // of the step or load under way
	renewedAt time.Time       // zero unless a claimed namespace is being loaded
	vouched   bool
}

func (r *reader) Get(key string) ([]byte, error) {
	if err := r.keepAlive(); err != nil {
		return nil, err
	}
	ctx, cancel := r.engine.bound(r.ctx)
	defer cancel()
	value, err := r.engine.store.Get(ctx, key)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, r.vouch()
	}
	return value, err
}

// vouch comes before a record is given up for lost. If the store itself is damaged
// the record may be there, and a commit could spread the damage.
func (r *reader) vouch() error {
	verifier, ok := r.engine.store.(storage.Verifier)
	if !ok || r.vouched {
		return nil
	}
	err := verifier.Verify(r.ctx)
	r.vouched = err == nil
	return err
}

// Scan bounds the wait for each record, and not the time for them all.
func (r *reader) Scan(prefix string, visit func(key string, value []byte) error) error {
	timeout := r.engine.options.Timeout
	if timeout == 0 {
		return r.engine.store.Scan(r.ctx, prefix, visit)
	}
	ctx, cancel := context.WithCancelCause(r.ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	defer watchdog.Stop()
	err := r.engine.store.Scan(ctx, prefix, func(key string, value []byte) error {
		watchdog.Reset(timeout)
		if err := r.keepAlive(); err != nil {
			return err
		}
		return visit(key, value)
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *reader) keepAlive() error {
	if r.renewedAt.IsZero() || r.engine.options.Timeout == 0 || time.Since(r.renewedAt) < renewEvery {
		return nil
	}
	r.renewedAt = time.Now()
	return r.engine.renew(r.ctx)
}
