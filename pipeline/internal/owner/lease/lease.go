// Package lease decides which instance owns a namespace, and is that instance's
// way to the store. Every commit replaces the head record on condition that it is
// unchanged. That condition is the fence: a former owner's commit fails.
//
// No clocks are compared. A standby probes the owner, the owner answers by
// replacing the head, and a head that stays the same for [Probes] probes in a row
// is taken over.
package lease

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Probes is how many probes in a row an owner may leave unanswered.
const Probes = 4

// A Role is what an instance is to its namespace.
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
	Wait                // this instance was displaced, and claims only what has been given up
	Ingest              // there are events to store, so a displaced instance claims it back
)

// Options describe the instance that wants the lease.
type Options struct {
	Instance uint64        // random, and not zero
	Passive  bool          // it has no host, so it gives way to an instance that has one
	Timeout  time.Duration // bounds each call to the store, if it is not zero

	// OnRecovery, if it is not nil, is called when a claim has replaced a damaged head.
	OnRecovery func()
}

// A Lease is one instance's claim on a namespace. It is not safe for concurrent use.
type Lease struct {
	store   storage.Store
	options Options
	coder   record.Coder

	head       head.Head               // as this instance last wrote or read it
	database   string                  // the one that it last owned, on a [storage.Binder]
	unanswered int                     // probes since another owner's head last changed
	unlock     func()                  // frees the lock by which others see that this process lives
	renewedAt  time.Time               // zero unless the state is being loaded
	unsure     map[string]unsureCommit // the last commit that failed, by database
}

// An unsureCommit failed, but the store may have applied it all the same.
type unsureCommit struct {
	head    head.Head
	applied func()
}

// New returns a lease that is not held yet.
func New(store storage.Store, options Options) *Lease {
	return &Lease{store: store, options: options, unsure: map[string]unsureCommit{}}
}

// Lost reports whether err says that the namespace has another owner, or that the
// host has put another database behind the store.
func Lost(err error) bool {
	return errors.Is(err, storage.ErrConflict) || errors.Is(err, storage.ErrSwitched)
}

func (l *Lease) name() string { return strconv.FormatUint(l.options.Instance, 36) }

// Acquire makes this instance the owner, if it may be, and then calls load to read
// the state. If another instance gets in between, it starts again a few times.
func (l *Lease) Acquire(ctx context.Context, claim Claim, load func(context.Context) error) (Role, error) {
	for tries := 0; ; tries++ {
		role, err := l.claim(ctx, claim)
		if role == Owner {
			err = l.whileRenewing(ctx, load)
		}
		switch {
		case err == nil:
			return role, nil
		case tries == 3 || !Lost(err):
			return Nobody, err
		case claim == Probe:
			claim = Look // One probe must not count twice.
		}
	}
}

// claim writes this instance's name into the head, if it may.
func (l *Lease) claim(ctx context.Context, claim Claim) (Role, error) {
	database, err := l.bind(ctx)
	if err != nil {
		return Nobody, err
	}
	h, err := l.readHead(ctx)
	if err != nil {
		return Nobody, err
	}
	if err := h.Refusal(); err != nil {
		return Nobody, err
	}
	if role := l.roleUnder(h, database, claim); role != Owner {
		l.head = h
		return role, nil
	}
	if !h.Exists() {
		if err := l.checkEmpty(ctx); err != nil {
			return Nobody, err
		}
	}
	if locker, ok := l.store.(storage.Locker); ok && l.unlock == nil {
		l.unlock, err = locker.TryLock(l.name())
		if err != nil {
			return Nobody, err
		}
	}

	// A commit that failed may still arrive, until this claim has replaced the head.
	// So it is forgotten only once it has been seen, or the claim is stored.
	if unsure := l.unsure[database]; h.Exists() && h.Same(unsure.head) {
		unsure.applied()
		delete(l.unsure, database)
	}
	h.Owner, h.Passive = l.name(), l.options.Passive
	l.head, l.unanswered = h, 0
	batch, next := h.Replace(&l.coder, nil)
	if err := l.replaceHead(ctx, batch, next); err != nil {
		return Nobody, err
	}
	if h.Recovered() && l.options.OnRecovery != nil {
		l.options.OnRecovery()
	}
	l.database = database
	delete(l.unsure, database)
	return Owner, nil
}

// roleUnder returns Owner if this instance may replace h.
func (l *Lease) roleUnder(h head.Head, database string, claim Claim) Role {
	if h.Owner == "" || h.Owner == l.name() {
		return Owner
	}
	if _, ok := l.store.(storage.Binder); ok {
		// The host never says that it is stopping, so the latest instance wins.
		if database != l.database && claim != Wait || claim == Ingest {
			return Owner
		}
		return Displaced
	}
	if !h.Same(l.head) {
		l.unanswered = 0
	} else if claim == Probe {
		l.unanswered++
	}
	if h.Passive && !l.options.Passive || l.unanswered >= Probes || h.OwnerDied(l.store) {
		return Owner
	}
	return Standby
}

// Release gives the namespace up. It calls unload, whose commit stores a head that
// names no owner. An instance that is not the owner commits nothing there.
func (l *Lease) Release(unload func() error) error {
	if l.unlock != nil {
		defer l.unlock()
		l.unlock = nil
	}
	l.head.Owner, l.head.Passive = "", false
	return unload()
}
