package engine

import (
	"context"
	"fmt"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ambient"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/classify"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dedupe"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/digest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/unchanged"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A root is the part of the state that is kept in the head record.
type root struct {
	seed work.Seed
	// now is the latest [work.Clock].Now, and skew how far the machine's clock has
	// been set back in all.
	now, skew            int64
	log                  table.Span
	ledger               ledger.Marks
	body, order, silence uint64 // counters
	accepted, duplicates uint64
	health               health.Monitor
}

func (r *root) Fields(c *record.Coder) {
	record.Uint(c, &r.seed)
	record.Int(c, &r.now)
	record.Int(c, &r.skew)
	r.log.Fields(c)
	r.ledger.Fields(c)
	record.Uint(c, &r.body)
	record.Uint(c, &r.order)
	record.Uint(c, &r.silence)
	record.Uint(c, &r.accepted)
	record.Uint(c, &r.duplicates)
	r.health.Fields(c)
}

// SameNamespace reports whether two heads' roots come from one namespace.
func SameNamespace(a, b []byte) bool {
	var c record.Coder
	var x, y root
	_, _ = c.Next(a, &x) // One that is empty or damaged has no seed.
	_, _ = c.Next(b, &y)
	return x.seed == y.seed
}

// State is everything in a namespace. A [Task] acts on it during a step.
type State struct {
	engine *Engine
	policy *policy.Policy
	reader reader
	root   root

	log    *table.Log
	bodies *bodies.Bodies
	ledger *ledger.Ledger
	set    *work.Set

	ingress    *work.Batch // nil when empty
	copies     *dedupe.Keys
	deciders   decide.List
	facts      decide.Facts // reused for every event
	silences   *silence.Silences
	context    *ambient.Kept                           // by conversation
	early      *ambient.Kept                           // edits and deletes, by the target that they wait for
	successors *table.Map[keyindex.Key, *keyindex.Key] // edits, by the target that they stand in for
	messages   *unchanged.Messages
	buffers    *coalesce.Buffers
	undecided  *classify.Waiting
	entries    *cadence.Entries
	digest     *digest.Digest
	lanes      *lanes.Lanes
	dead       *deadLetters
	dispatcher dispatcher
	repaired   *Repair // nil unless the log was damaged

	step
}

// A place holds the batches of one [work.Place].
type place interface {
	Restore(*work.Batch)
	Remove(*work.Batch)
}

func (s *State) place(p work.Place) place {
	switch p {
	case work.Buffer:
		return s.buffers
	case work.Classify:
		return s.undecided
	case work.Cadence:
		return s.entries
	case work.Digest:
		return s.digest
	case work.Turn:
		return s.lanes
	case work.Dead:
		return s.dead
	case work.Ambient:
		return s.context
	case work.Early:
		return s.early
	default:
		return nil
	}
}

// load reads the state that the namespace's root describes.
func (e *Engine) load(ctx context.Context) (*State, error) {
	s := &State{engine: e, policy: e.policy, reader: reader{namespace: e.namespace, ctx: ctx}}
	s.root.seed, s.reconsider = work.Seed(e.options.Instance), true
	if root := e.namespace.Root(); len(root) > 0 {
		if _, err := e.coder.Next(root, &s.root); err != nil {
			return nil, fmt.Errorf("%w: %s", err, head.Key)
		}
	}
	s.assemble()
	if err := s.log.Load(&s.reader); err != nil {
		return nil, err
	}
	if err := s.ledger.Load(); err != nil {
		return nil, err
	}
	if len(s.log.Damage()) > 0 {
		return s, s.repair()
	}
	return s, s.restore(s.set.Bodies)
}

func (s *State) assemble() {
	s.bodies = bodies.New(&s.root.body, &s.reader)
	s.ledger = ledger.New(&s.root.ledger, &s.reader)
	s.copies = dedupe.New()
	s.set = work.NewSet(&s.root.order)
	s.silences, s.messages = silence.New(&s.root.silence), unchanged.New()
	s.context, s.early = ambient.New(s.set, work.Ambient, s.forget), ambient.New(s.set, work.Early, s.forget)
	s.buffers, s.undecided = coalesce.New(s.set), classify.New()
	s.entries, s.digest, s.lanes = cadence.New(s.set), digest.New(s.set), lanes.New(s.set)
	s.dead, s.successors = &deadLetters{}, table.NewMap[keyindex.Key](48)
	s.log = table.NewLog(&s.root.log, s.assembleDeciders()...)
}

// restore puts each loaded batch back in its place, and keeps the bodies with the numbers given.
func (s *State) restore(numbers iter.Seq[uint64]) error {
	batches, err := s.set.Restore()
	if err != nil {
		return err
	}
	for _, b := range batches {
		switch {
		case b.Place == work.Ingress:
			s.ingress = b
		case b.Is(work.InFlight):
			b.Flags &^= work.InFlight
			s.dispatcher.interrupted = append(s.dispatcher.interrupted, b)
		case b.Place == work.Dead:
			s.countDead(b, 1)
		}
		if p := s.place(b.Place); p != nil {
			p.Restore(b)
		}
	}
	return s.bodies.Restore(numbers)
}
