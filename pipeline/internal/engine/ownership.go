package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// LeaseProbes is how many probes in a row an owner may leave unanswered.
const LeaseProbes = 4

type ownership struct {
	head     head.Head // as this engine last wrote or read it
	database string    // that head's, on a Binder
	silent   int       // probes since another owner's head last changed
	unlock   func()
}

// A Role is what an engine is to its namespace.
type Role uint8

// The roles.
const (
	Nobody    Role = iota // not known, or the store has failed
	Owner                 // it runs the stages
	Standby               // another instance is the owner, and serves the inbox
	Displaced             // a later instance has the host's storage
)

// A Claim is the occasion of an attempt to become the owner.
type Claim uint8

// The occasions.
const (
	Look   Claim = iota // claim a namespace that is vacant
	Probe               // the owner was asked to show signs of life a while ago
	Wait                // the engine was displaced, and claims only what has been given up
	Ingest              // there are events to store, so a displaced instance claims it back
)

// ErrMoving is returned for a namespace that a migration has not finished with.
var ErrMoving = errors.New("a migration of this namespace is unfinished: run the same migrate command again")

func (e *Engine) name() string { return strconv.FormatUint(e.options.Instance, 36) }

// Acquire makes the engine the owner and loads the state, if it may.
func (e *Engine) Acquire(ctx context.Context, claim Claim) (role Role, err error) {
	if e.state != nil {
		return Owner, nil
	}
	defer e.dropOnFailure(&err)
	for tries := 0; ; tries++ {
		e.state = nil
		role, err = e.acquire(ctx, claim)
		if tries == 3 || !errors.Is(err, storage.ErrConflict) && !errors.Is(err, storage.ErrSwitched) {
			return role, err
		}
		if claim == Probe {
			claim = Look
		}
	}
}

func (e *Engine) acquire(ctx context.Context, claim Claim) (Role, error) {
	database, err := e.bind(ctx)
	if err != nil {
		return Nobody, err
	}
	h, err := e.readHead(ctx)
	if err != nil {
		return Nobody, err
	}
	if h.Moving {
		return Nobody, ErrMoving
	}
	if role := e.roleUnder(h, database, claim); role != Owner {
		e.head = h
		return role, nil
	}
	if !h.Exists() {
		if err := e.checkEmpty(ctx); err != nil {
			return Nobody, err
		}
	}
	if locker, ok := e.store.(storage.Locker); ok && e.unlock == nil {
		if e.unlock, err = locker.TryLock(e.name()); err != nil {
			return Nobody, err
		}
	}

	// A head that this engine failed to write may still arrive, until this claim
	// is in. So whether it did is known only now.
	if unsure := e.unsure[database]; h.Exists() && h.Same(unsure.head) {
		e.recovered[database] = append(e.recovered[database], unsure.settled...)
		delete(e.unsure, database)
	}
	h.Owner, h.Passive = e.name(), e.options.Passive
	e.head, e.silent = h, 0
	if err := e.renew(ctx); err != nil {
		return Nobody, err
	}
	e.database = database
	delete(e.unsure, database)

	s, err := e.load(ctx, true)
	if err == nil {
		err = e.verify(ctx)
	} else if lost := e.verify(ctx); lost != nil {
		err = lost // what looked like damage may be a new owner's work
	}
	if err != nil {
		return Nobody, err
	}
	if e.state = s; s.repaired != nil {
		if err := e.saveRepair(ctx); err != nil {
			return Nobody, err
		}
	}
	s.adoptFlights()
	return Owner, nil
}

// roleUnder returns Owner if the engine may replace h.
func (e *Engine) roleUnder(h head.Head, database string, claim Claim) Role {
	if h.Owner == "" || h.Owner == e.name() {
		return Owner
	}
	if _, ok := e.store.(storage.Binder); ok {
		// The host never says that it is stopping, so the latest instance wins.
		if database != e.database && claim != Wait || claim == Ingest {
			return Owner
		}
		return Displaced
	}
	if !h.Same(e.head) {
		e.silent = 0
	} else if claim == Probe {
		e.silent++
	}
	if h.Passive && !e.options.Passive || e.silent >= LeaseProbes || h.OwnerDied(e.store) {
		return Owner
	}
	return Standby
}

func (e *Engine) bind(ctx context.Context) (string, error) {
	binder, ok := e.store.(storage.Binder)
	if !ok {
		return "", nil
	}
	ctx, cancel := e.bound(ctx)
	defer cancel()
	return binder.Bind(ctx)
}

func (e *Engine) readHead(ctx context.Context) (head.Head, error) {
	ctx, cancel := e.bound(ctx)
	defer cancel()
	return head.Read(ctx, e.store)
}

// checkEmpty makes sure that a namespace with no head has not merely lost it,
// since starting afresh would overwrite what is there.
func (e *Engine) checkEmpty(ctx context.Context) error {
	orphaned := fmt.Errorf("%w: there is state but no %s", record.ErrDamaged, head.Key)
	err := (&reader{engine: e, ctx: ctx}).Scan("", func(key string, _ []byte) error {
		if strings.HasPrefix(key, "inbox/") {
			return nil
		}
		return orphaned
	})
	if errors.Is(err, orphaned) {
		if h, err := e.readHead(ctx); err != nil {
			return err
		} else if h.Exists() {
			return storage.ErrConflict // another instance was quicker
		}
	}
	return err
}

// renew replaces the head, and nothing else.
func (e *Engine) renew(ctx context.Context) error {
	batch, next := e.head.Replace(&e.coder, nil)
	ctx, cancel := e.bound(ctx)
	defer cancel()
	err := e.store.Commit(ctx, batch)
	if err == nil {
		e.head = next
	}
	return err
}

// Release gives the namespace up, if the engine owns it. The calls still in
// flight cost their turns nothing. It returns the outcomes that were not yet
// committed; step until there is no More first.
func (e *Engine) Release(ctx context.Context) (settled []Settled, err error) {
	if e.unlock != nil {
		defer e.unlock()
		e.unlock = nil
	}
	s := e.state
	if s == nil {
		return nil, nil
	}
	defer e.dropOnFailure(&err)
	s.reader.ctx = ctx
	s.abandonFlights()
	h := e.head
	h.Owner, h.Passive = "", false
	if err := e.commit(ctx, h, true); err != nil {
		return nil, err
	}
	e.state = nil
	return e.withRecovered(s.effects.Settled), nil
}
