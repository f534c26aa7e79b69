package engine

import (
	"context"
	"fmt"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ambient"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/amend"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/budget"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/classify"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/coalesce"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/digest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/unchanged"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bodies"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// State is everything in a namespace: its backlog, and the stages that the backlog
// moves through. A [Task] acts on it during a step.
type State struct {
	*backlog.Backlog

	// These carry out operators' tasks.
	Inspector operator.Inspector
	Teacher   operator.Teacher
	Eraser    operator.Eraser
	Importer  operator.Importer
	Silencer  operator.Silencer

	engine *Engine
	reader reader
	root   root

	ingress    *ingress.Queue
	amendments *amend.Amendments
	deciders   decide.List
	facts      decide.Facts // reused for every event
	silences   *silence.Silences
	followUps  *followup.Follower
	messages   *unchanged.Messages
	sequels    *alerts.Sequels
	buffers    *coalesce.Buffers
	undecided  *classify.Waiting
	learner    *learning.Learner
	entries    *cadence.Entries
	digest     *digest.Digest
	lanes      *lanes.Lanes
	budget     *budget.Keeper
	dispatcher *dispatch.Dispatcher
	turns      *turns.Builder
	dead       *deadletter.Letters

	intake     intake
	effects    Effects   // of the step under way
	reported   []Settled // takes turns with Settled: see commitOverlapped
	reconsider bool      // the policy is new, so the cadences have to look at their entries
	repaired   *Repair   // nil unless the log was damaged
}

// DeadLetters returns the dead letters, for an operator's task.
func (s *State) DeadLetters() *deadletter.Letters { return s.dead }

// load reads the state that the namespace's root describes.
func (e *Engine) load(ctx context.Context) (*State, error) {
	s := &State{engine: e, reader: reader{namespace: e.namespace, ctx: ctx}}
	s.root.seed, s.reconsider = work.Seed(e.options.Instance), true
	if root := e.namespace.Root(); len(root) > 0 {
		if _, err := e.coder.Next(root, &s.root); err != nil {
			return nil, fmt.Errorf("%w: %s", err, head.Key)
		}
	}
	s.assemble()
	if err := s.Log.Load(&s.reader); err != nil {
		return nil, err
	}
	if err := s.Ledger.Load(); err != nil {
		return nil, err
	}
	if err := s.Recent.Load(); err != nil {
		return nil, err
	}
	if len(s.Log.Damage()) > 0 {
		return s, s.repair()
	}
	return s, s.restore(s.Set.Bodies)
}

// assemble makes the stages, all of them empty.
func (s *State) assemble() {
	e, root := s.engine, &s.root
	b := &backlog.Backlog{
		Set: work.NewSet(&root.order), Bodies: bodies.New(&root.body, &s.reader), Ledger: ledger.New(&root.ledger, &s.reader),
		Recent: recent.New(&root.recent, &s.reader), KeptLines: &root.lines, Compaction: &root.compaction,
		Seed: root.seed, Policy: e.policy, Reads: &s.reader.reads,
	}
	b.Context = ambient.New(b.Set, work.Ambient, b.Forget)
	s.Backlog, s.ingress = b, ingress.New(b, &root.counts)
	s.silences, s.messages = silence.New(&root.silence), unchanged.New()
	s.buffers, s.undecided = coalesce.New(b.Set), classify.New()
	s.learner = learning.New()
	s.entries, s.digest, s.lanes = cadence.New(b.Set), digest.New(b.Set), lanes.New(b.Set)
	s.turns, s.budget = turns.New(b, s.lanes), budget.New(b, s.lanes, s.digest)
	s.dead = deadletter.New(b, s.ingress, s.lanes, s.turns)
	s.dispatcher = dispatch.New(b, s.lanes, s.turns, s.budget, s.dead, &root.health, e.deliveries, dispatch.Options{
		Instance: e.options.Instance, Database: e.database, RetryMinMS: e.options.RetryMinMS, RetryMaxMS: e.options.RetryMaxMS,
	})
	s.dispatcher.OnFeedback = func(labels []event.Feedback) { s.effects.UnknownFeedback += s.Teacher.LearnFromAnswer(labels) }
	b.Places = map[work.Place]backlog.Place{
		work.Ingress: s.ingress, work.Buffer: s.buffers, work.Classify: s.undecided, work.Cadence: s.entries,
		work.Digest: s.digest, work.Turn: s.dispatcher, work.Dead: s.dead, work.Ambient: b.Context,
	}
	s.amendments = amend.New(b, s.ingress, s.buffers, s.messages)
	b.Log = table.NewLog(&root.log, s.assembleDeciders()...)

	s.Inspector = operator.Inspector{Backlog: b, Budget: s.budget, DeadLetters: s.dead, Dispatcher: s.dispatcher, Learner: s.learner, Turns: s.turns}
	s.Teacher = operator.Teacher{Backlog: b, Learner: s.learner}
	s.Silencer = operator.Silencer{Backlog: b, Silences: s.silences}
	s.Eraser = operator.Eraser{
		Backlog: b, Amendments: s.amendments, DeadLetters: s.dead, FollowUps: s.followUps, Learner: s.learner,
		Questions: s.undecided, Silences: s.silences, Turns: s.turns,
	}
	s.Importer = operator.Importer{
		Backlog: b, Counts: &root.counts, Ingress: s.ingress, Cadences: s.entries, Digest: s.digest, Lanes: s.lanes, DeadLetters: s.dead,
		Buffer: s.buffer, Enqueue: s.enqueue,
	}
}

// restore puts each loaded batch back in its place, and keeps the bodies with the numbers given.
func (s *State) restore(numbers iter.Seq[uint64]) error {
	batches, err := s.Set.Restore()
	if err != nil {
		return err
	}
	for _, b := range batches {
		if place := s.Places[b.Place]; place != nil {
			place.Restore(b)
		}
	}
	return s.Bodies.Restore(numbers)
}
