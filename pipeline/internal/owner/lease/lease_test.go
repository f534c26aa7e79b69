package lease

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

var errInjected = errors.New("injected fault")

func loadNothing(context.Context) error { return nil }

func acquire(t *testing.T, l *Lease, claim Claim, want Role) {
	t.Helper()
	if role, err := l.Acquire(t.Context(), claim, loadNothing); err != nil || role != want {
		t.Fatalf("role %d, error %v; want role %d", role, err, want)
	}
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

// newOwner returns the owner of a new namespace that holds the records a/1 to a/3.
func newOwner(t *testing.T) (*Lease, *memory.Store) {
	store := memory.New()
	l := New(store, Options{Instance: 1, Timeout: time.Minute})
	acquire(t, l, Look, Owner)
	for i := range 3 {
		is(t, l.Commit(t.Context(), []byte("root"), []storage.Write{{Key: fmt.Sprint("a/", i+1), Value: []byte("v")}}, nil), nil)
	}
	return l, store
}

func TestAStandbyTakesOverOnlyFromASilentOwner(t *testing.T) {
	owner, store := newOwner(t)
	standby := New(store.Reopen(), Options{Instance: 2})
	for range 2 * Probes {
		acquire(t, standby, Probe, Standby)
		is(t, owner.renew(t.Context()), nil)
	}
	for range Probes {
		acquire(t, standby, Probe, Standby)
		acquire(t, standby, Look, Standby)
	}
	acquire(t, standby, Probe, Owner)
	if value, err := standby.Get(t.Context(), "a/1"); string(value) != "v" || string(standby.Root()) != "root" {
		t.Errorf("the new owner reads %q, %v and the root %q", value, err, standby.Root())
	}
	is(t, owner.Confirm(t.Context()), storage.ErrConflict)
	is(t, owner.Commit(t.Context(), nil, nil, nil), storage.ErrConflict)
}

func TestAReleasedOrPassiveLeaseIsTakenAtOnce(t *testing.T) {
	owner, store := newOwner(t)
	is(t, owner.Release(func() error { return owner.Commit(t.Context(), nil, nil, nil) }), nil)
	acquire(t, New(struct{ storage.Store }{store}, Options{Instance: 2, Passive: true}), Look, Owner)
	acquire(t, New(struct{ storage.Store }{store}, Options{Instance: 3, Passive: true}), Look, Standby)
	acquire(t, New(struct{ storage.Store }{store}, Options{Instance: 4}), Look, Owner)
}

type hostStore struct{ storage.Store }

func (hostStore) Bind(context.Context) (string, error) { return "ana", nil }

func TestADisplacedInstanceClaimsBackOnlyToIngest(t *testing.T) {
	store := hostStore{memory.New()}
	first := New(store, Options{Instance: 1})
	acquire(t, first, Look, Owner)
	acquire(t, New(store, Options{Instance: 2}), Look, Owner)
	acquire(t, first, Look, Displaced)
	acquire(t, first, Ingest, Owner)
	if first.Database() != "ana" {
		t.Errorf("the database is %q", first.Database())
	}
}

// An unsureStore reports every commit as failed, whether or not it applies it.
type unsureStore struct {
	storage.Store
	applies bool
}

func (s unsureStore) Commit(ctx context.Context, batch storage.Batch) error {
	if s.applies {
		return errors.Join(s.Store.Commit(ctx, batch), errInjected)
	}
	return errInjected
}

func TestTheNextClaimLearnsWhetherAFailedCommitWasApplied(t *testing.T) {
	for applies, want := range map[bool]int{false: 0, true: 1} {
		l, store := newOwner(t)
		told := 0
		l.store = unsureStore{store, applies}
		is(t, l.Commit(t.Context(), nil, nil, func() { told++ }), errInjected)
		l.store = store
		acquire(t, l, Look, Owner)
		acquire(t, l, Look, Owner)
		if told != want {
			t.Errorf("applied is %v, and the callback ran %d times", applies, told)
		}
	}
}

func TestALoadThatKeepsLosingTheLeaseGivesUp(t *testing.T) {
	loads := 0
	role, err := New(memory.New(), Options{Instance: 1}).Acquire(t.Context(), Probe, func(context.Context) error {
		loads++
		return storage.ErrSwitched
	})
	if role != Nobody || !Lost(err) || loads != 4 {
		t.Errorf("role %d and error %v after %d loads", role, err, loads)
	}
}

// A slowStore takes its time over each record of a scan.
type slowStore struct {
	storage.Store
	each time.Duration
}

func (s slowStore) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	return s.Store.Scan(ctx, prefix, func(key string, value []byte) error {
		select {
		case <-time.After(s.each):
			return visit(key, value)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func TestALongLoadRenewsTheLeaseAndAStalledOneFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, store := newOwner(t)
		load := func(ctx context.Context) error { return l.Scan(ctx, "a/", func(string, []byte) error { return nil }) }
		l.store = slowStore{store, 40 * time.Second}
		before := l.head.Count
		_, err := l.Acquire(t.Context(), Look, load)
		is(t, err, nil)
		if written := l.head.Count - before; written != 4 {
			t.Errorf("%d heads were written, want one for the claim and one for each record", written)
		}

		l.store = slowStore{store, time.Hour}
		_, err = l.Acquire(t.Context(), Look, load)
		is(t, err, context.DeadlineExceeded)
	})
}

// A laggingStore answers its first reads as told, whatever it holds.
type laggingStore struct {
	storage.Store
	answers []error
}

func (s *laggingStore) Get(ctx context.Context, key string) ([]byte, error) {
	if len(s.answers) == 0 {
		return s.Store.Get(ctx, key)
	}
	err := s.answers[0]
	s.answers = s.answers[1:]
	return nil, err
}

func TestAHeadThatArrivesLateIsNoDamage(t *testing.T) {
	l, store := newOwner(t)
	l.store = &laggingStore{store, []error{storage.ErrNotFound, errInjected, storage.ErrNotFound}}
	_, err := l.Acquire(t.Context(), Look, loadNothing)
	is(t, err, errInjected)
	acquire(t, l, Look, Owner)
}

func TestInspectNoticesACommitAndALostHead(t *testing.T) {
	owner, store := newOwner(t)
	reader := New(store, Options{Instance: 2})
	_, err := reader.Inspect(t.Context(), func(ctx context.Context) ([]string, error) { return nil, owner.renew(ctx) })
	is(t, err, storage.ErrConflict)

	is(t, store.Commit(t.Context(), owner.head.Delete()), nil)
	if problems, err := reader.Inspect(t.Context(), nil); err != nil || len(problems) != 1 {
		t.Errorf("got %q, %v; want one problem", problems, err)
	}
	_, err = reader.Acquire(t.Context(), Look, loadNothing)
	is(t, err, record.ErrDamaged)
}

type damagedStore struct{ storage.Store }

func (damagedStore) Verify(context.Context) error { return errInjected }

func TestVerifyStoreAsksOnlyABackendThatCanTell(t *testing.T) {
	is(t, New(damagedStore{}, Options{}).VerifyStore(t.Context()), errInjected)
	is(t, New(hostStore{}, Options{}).VerifyStore(t.Context()), nil)
}
