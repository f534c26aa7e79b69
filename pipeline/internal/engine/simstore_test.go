package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

var errInjected = errors.New("injected fault")

// A disk is the simulated storage: a database for each user, one of them in place.
type disk struct {
	rng       *rand.Rand
	databases []*memory.Store
	current   int
	faultRate float64 // for each call
	late      []lateCommit
	faults    int
}

// A lateCommit was reported as failed, and is still on its way.
type lateCommit struct {
	database int
	batch    storage.Batch
}

// A handle is one process's store. It is a Binder, as the host's storage is.
type handle struct {
	*disk
	bound int
	dead  bool // the process has crashed
}

type fault int

const (
	noFault fault = iota
	crashBefore
	crashAfter
	failBefore
	loseReply
	arriveLate
	switchUser
	faultKinds
)

// call runs one storage operation, under whatever fault chance brings.
func (h *handle) call(run func(*memory.Store) error, late *storage.Batch) error {
	if len(h.late) > 0 && h.rng.IntN(2) == 0 {
		_ = h.databases[h.late[0].database].Commit(context.Background(), h.late[0].batch) // The fence may refuse it.
		h.late = h.late[1:]
	}
	f := noFault
	if !h.dead && h.rng.Float64() < h.faultRate {
		f = 1 + fault(h.rng.IntN(int(faultKinds-1)))
		h.faults++
	}
	if f == switchUser {
		h.current = h.rng.IntN(len(h.databases))
	}
	h.dead = h.dead || f == crashBefore
	if h.dead || f == failBefore {
		return errInjected
	}
	if run == nil {
		h.bound = h.current
		return nil
	}
	if h.bound != h.current {
		return storage.ErrSwitched
	}
	if f == arriveLate && late != nil {
		h.late = append(h.late, lateCommit{h.current, *late})
		return errInjected
	}
	err := run(h.databases[h.current])
	h.dead = h.dead || f == crashAfter
	if h.dead || f == loseReply {
		return errInjected
	}
	return err
}

func (h *handle) Bind(context.Context) (string, error) {
	err := h.call(nil, nil)
	return strconv.Itoa(h.bound), err
}

func (h *handle) Get(ctx context.Context, key string) (value []byte, err error) {
	err = h.call(func(s *memory.Store) (err error) {
		value, err = s.Get(ctx, key)
		return err
	}, nil)
	return value, err
}

func (h *handle) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	return h.call(func(s *memory.Store) error { return s.Scan(ctx, prefix, visit) }, nil)
}

func (h *handle) Commit(ctx context.Context, batch storage.Batch) error {
	return h.call(func(s *memory.Store) error { return s.Commit(ctx, batch) }, &batch)
}

func (h *handle) Limits() storage.Limits { return h.databases[0].Limits() }
func (h *handle) Close() error           { return nil }
