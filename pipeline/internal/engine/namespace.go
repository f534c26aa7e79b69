package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Namespace is the store as its owner sees it. The lease implements it, so the
// engine never asks who the owner is: it loads when told to, and a former owner's
// commit fails.
type Namespace interface {
	// Database tells apart the databases that a host may put behind one store.
	Database() string
	// Root returns the root of the last commit, or nothing in a new namespace.
	Root() []byte
	Get(ctx context.Context, key string) ([]byte, error)
	Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error
	// Commit stores writes and root atomically. If it fails, but later proves to
	// have been stored, applied is called before the next load.
	Commit(ctx context.Context, root []byte, writes []storage.Write, applied func()) error
	// Confirm fails if another instance has taken over.
	Confirm(ctx context.Context) error
	// VerifyStore has the backend check its own structure.
	VerifyStore(ctx context.Context) error
}

// Load reads the state, and repairs it if it is damaged. The caller has just
// become the namespace's owner.
func (e *Engine) Load(ctx context.Context) (err error) {
	defer e.dropOnFailure(&err)
	e.database = e.namespace.Database()
	s, err := e.load(ctx)
	if lost := e.namespace.Confirm(ctx); lost != nil {
		return lost // What looked like damage may be a new owner's work.
	}
	if err != nil {
		return err
	}
	e.state = s
	if s.repaired != nil {
		if err := e.saveRepair(ctx); err != nil {
			return err
		}
	}
	s.dispatcher.Adopt()
	s.Bodies.EraseNow() // A crash may have left released bodies in the store.
	if s.Compaction.Unfinished() {
		s.CompactWithin(0)
	}
	if keep := e.options.KeepTextMS; keep != nil && *keep != s.KeptLines.KeepMS {
		s.KeptLines.KeepMS, s.RootChanged = *keep, true
	}
	return nil
}

// Unload makes a last commit and forgets the state, if there is one. The calls
// still in flight cost their turns nothing. It returns the outcomes that were not
// yet committed; step until there is no More first.
func (e *Engine) Unload(ctx context.Context) (settled []Settled, err error) {
	s := e.state
	if s == nil {
		return nil, nil
	}
	defer e.dropOnFailure(&err)
	s.reader.ctx = ctx
	s.dispatcher.Abandon()
	if err := e.commit(ctx, true); err != nil {
		return nil, err
	}
	e.state = nil
	return e.withRecovered(s.Settled), nil
}

// A reader is the namespace as a [record.Reader].
type reader struct {
	namespace Namespace
	ctx       context.Context // of the step or load under way
	verified  bool
	reads     int // counts the calls of Get
	// committing is a commit that the stages are running beside. Reads wait for it.
	committing sync.WaitGroup
}

func (r *reader) Get(key string) ([]byte, error) {
	r.reads++
	r.committing.Wait()
	value, err := r.namespace.Get(r.ctx, key)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, r.verifyStore()
	}
	return value, err
}

func (r *reader) Scan(prefix string, visit func(key string, value []byte) error) error {
	r.committing.Wait()
	return r.namespace.Scan(r.ctx, prefix, visit)
}

// verifyStore is called before a missing record is taken to be lost. If the store itself
// is damaged the record may be there, and a commit could spread the damage.
func (r *reader) verifyStore() error {
	if r.verified {
		return nil
	}
	err := r.namespace.VerifyStore(r.ctx)
	r.verified = err == nil
	return err
}
