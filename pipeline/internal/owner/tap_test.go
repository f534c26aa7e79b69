package owner_test

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

var errDisk = errors.New("the disk has failed")

// A fault stands between the pipeline and one call to its store.
type fault func(ctx context.Context, commit bool, call func() error) error

// A tap is a handle on records in memory that counts its calls, and can be
// given a fault.
type tap struct {
	*memory.Store
	reads, commits atomic.Int64
	fault          atomic.Pointer[fault]
}

func (s *tap) set(f fault) { s.fault.Store(&f) }

func (s *tap) through(ctx context.Context, commit bool, call func() error) error {
	if f := s.fault.Load(); f != nil && *f != nil {
		return (*f)(ctx, commit, call)
	}
	return call()
}

func (s *tap) Get(ctx context.Context, key string) (value []byte, err error) {
	s.reads.Add(1)
	err = s.through(ctx, false, func() error {
		value, err = s.Store.Get(ctx, key)
		return err
	})
	return value, err
}

func (s *tap) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	s.reads.Add(1)
	return s.through(ctx, false, func() error { return s.Store.Scan(ctx, prefix, visit) })
}

func (s *tap) Commit(ctx context.Context, batch storage.Batch) error {
	s.commits.Add(1)
	return s.through(ctx, true, func() error { return s.Store.Commit(context.WithoutCancel(ctx), batch) })
}

// away fails every call.
func away(context.Context, bool, func() error) error { return errDisk }

// silent answers no call.
func silent(ctx context.Context, _ bool, _ func() error) error {
	<-ctx.Done()
	return ctx.Err()
}

// failCommit fails the nth commit from now, after applying it or not.
func failCommit(n int64, applied bool) fault {
	var count atomic.Int64
	return func(_ context.Context, commit bool, call func() error) error {
		if !commit || count.Add(1) != n {
			return call()
		}
		if applied {
			return errors.Join(call(), errDisk)
		}
		return errDisk
	}
}

// frozenUntil holds every call, as if the process were stopped.
func frozenUntil(thaw <-chan struct{}) fault {
	return func(_ context.Context, _ bool, call func() error) error {
		<-thaw
		return call()
	}
}

func afterEachCall(act func()) fault {
	return func(_ context.Context, _ bool, call func() error) error {
		defer act()
		return call()
	}
}

// These give a tap the abilities of each kind of backend.

func likeServer(s *tap) storage.Store {
	return struct {
		storage.Store
		storage.Notifier
	}{s, s}
}

func likeFile(s *tap) storage.Store {
	return struct {
		storage.Store
		storage.Locker
	}{s, s}
}

func likeHost(s *tap) storage.Store { return bound{s} }

func bare(s *tap) storage.Store { return struct{ storage.Store }{s} }

type bound struct{ storage.Store }

func (bound) Bind(context.Context) (string, error) { return "the only database", nil }

// stored returns every record of a store.
func (r *rig) stored(store storage.Store) map[string][]byte {
	r.Helper()
	records := map[string][]byte{}
	r.ok(store.Scan(r.ctx, "", func(key string, value []byte) error {
		records[key] = value
		return nil
	}))
	return records
}

// holds reports whether text is anywhere in the store.
func (r *rig) holds(text string) bool {
	r.Helper()
	for _, value := range r.stored(r.records) {
		if bytes.Contains(value, []byte(text)) {
			return true
		}
	}
	return false
}

// put writes a record behind the pipeline's back. A nil value deletes it.
func (r *rig) put(key string, value []byte) {
	r.Helper()
	r.ok(r.records.Commit(r.ctx, storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}}))
}
