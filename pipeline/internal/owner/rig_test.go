package owner_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var accept = event.Answer{Status: event.StatusAccepted}

// A rig is a namespace in memory, and what its host and its outcome sink saw.
// Its methods act on the instance that was started last.
type rig struct {
	*testing.T
	*instance
	ctx     context.Context
	records *memory.Store
	config  config.Config
	options pipeline.Options
	wrap    func(*tap) storage.Store // nil offers the locks and the notices
	damaged bool                     // Check is expected to find problems
	over    chan struct{}            // closed when the test ends

	instances []*instance

	mu       sync.Mutex
	answer   pipeline.HostFunc // nil accepts
	turns    []event.Turn
	outcomes []event.Outcome
	accepted uint64
	unsure   uint64 // events of calls that failed, which may have been stored
}

// An instance is a pipeline with its handle on the records.
type instance struct {
	*pipeline.Pipeline
	store *tap
}

// simulate runs a test on a fake clock, with the shipped configuration and a
// debounce of 2 s, and audits the namespace afterwards.
func simulate(t *testing.T, test func(*rig)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, ctx: t.Context(), records: memory.New(), config: config.Default(), over: make(chan struct{})}
		r.config.Pipeline.Coalesce.DebounceMS = 2000
		r.options = pipeline.Options{Config: &r.config, Host: pipeline.HostFunc(r.deliver), OnOutcome: r.recordOutcome}
		defer close(r.over)
		defer r.killAll()
		test(r)
		r.killAll()
		r.audit()
	})
}

func (r *rig) deliver(ctx context.Context, turn event.Turn) (event.Answer, error) {
	r.mu.Lock()
	r.turns = append(r.turns, turn)
	answer := r.answer
	r.mu.Unlock()
	if answer == nil {
		return accept, nil
	}
	return answer(ctx, turn)
}

func (r *rig) recordOutcome(o event.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, o)
}

func (r *rig) answerWith(answer pipeline.HostFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func rejectAll(context.Context, event.Turn) (event.Answer, error) {
	return event.Answer{Status: event.StatusRejected, Detail: "no"}, nil
}

// work takes some time, as a host does that ignores its context.
func (r *rig) work(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.over:
	}
}

// taking returns a host that accepts each turn after some time.
func (r *rig) taking(d time.Duration) pipeline.HostFunc {
	return func(context.Context, event.Turn) (event.Answer, error) {
		r.work(d)
		return accept, nil
	}
}

func (r *rig) open(options pipeline.Options) *instance {
	r.Helper()
	i := &instance{store: &tap{Store: r.records.Reopen()}}
	var store storage.Store = i.store
	if r.wrap != nil {
		store = r.wrap(i.store)
	}
	var err error
	i.Pipeline, err = pipeline.Open(r.ctx, store, options)
	r.ok(err)
	r.instances = append(r.instances, i)
	synctest.Wait()
	return i
}

func (r *rig) start() *instance {
	r.Helper()
	r.instance = r.open(r.options)
	return r.instance
}

func (r *rig) stop() {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.ctx, time.Minute)
	defer cancel()
	r.ok(errors.Join(r.Close(ctx), r.store.Close()))
}

func (r *rig) restart() {
	r.Helper()
	r.stop()
	r.start()
}

// kill ends an instance as the end of its process would: it writes no more.
func (i *instance) kill() {
	_ = i.store.Close()
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = i.Close(ended) // It fails, with no store.
}

func (r *rig) killAll() {
	for _, i := range r.instances {
		_ = i.store.Close()
	}
	for _, i := range r.instances {
		i.kill()
	}
	r.instances = nil
}

// audit checks that accepted = settled + pending, by the pipeline's count and
// by the test's, and that the store is intact.
func (r *rig) audit() {
	health, err := pipeline.Check(r.ctx, r.records)
	r.ok(err)
	if r.damaged != (len(health.Problems) > 0) {
		r.Fatalf("damaged is %v, and Check finds %q", r.damaged, health.Problems)
	}
	if r.damaged {
		return
	}
	r.wrap = nil
	r.instance = r.open(pipeline.Options{})
	stats := r.stats()
	r.equal(stats.Outcomes.Total()+stats.Held.Total()+stats.Expired+stats.Forgotten, stats.Accepted)
	r.equal([]uint64{health.Settled, health.Pending}, []uint64{stats.Outcomes.Total(), stats.Held.Total()})
	if stats.Accepted < r.accepted || stats.Accepted > r.accepted+r.unsure {
		r.Errorf("the store has %d events, but %d were accepted and %d more may have been", stats.Accepted, r.accepted, r.unsure)
	}
}

// offer ingests events through an instance, and keeps count for the audit.
func (r *rig) offer(i *instance, events ...event.Event) ([]event.IngestResult, error) {
	results, err := i.Ingest(r.ctx, events...)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && !errors.Is(err, pipeline.ErrInvalid) && !errors.Is(err, pipeline.ErrBacklogFull) {
		r.unsure += uint64(len(events))
	}
	for _, result := range results {
		if result.Disposition == event.Accepted {
			r.accepted++
		}
	}
	return results, err
}

// ingestAs ingests events that must all have one result.
func (r *rig) ingestAs(want event.Disposition, events ...event.Event) {
	r.Helper()
	results, err := r.offer(r.instance, events...)
	r.ok(err)
	r.equal(len(results), len(events))
	for i, result := range results {
		if result.Event != events[i].Ref() || result.Disposition != want {
			r.Fatalf("the result of %v is %+v, want %s", events[i].Ref(), result, want)
		}
	}
}

func (r *rig) ingest(events ...event.Event) {
	r.Helper()
	r.ingestAs(event.Accepted, events...)
}

func (r *rig) stats() event.Stats {
	r.Helper()
	stats, err := r.Stats(r.ctx)
	r.ok(err)
	return stats
}

func (r *rig) explain(e event.Event) event.Explanation {
	r.Helper()
	x, err := r.Explain(r.ctx, e.Ref())
	r.ok(err)
	return x
}

// seen returns the turns that the host has been given.
func (r *rig) seen() []event.Turn {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.turns
}

// ended returns what the outcome sink has been told.
func (r *rig) ended() []event.Outcome {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outcomes
}

// sawTurns checks the turns so far, each given as the ids of its events.
func (r *rig) sawTurns(want ...string) {
	r.Helper()
	var got []string
	for _, turn := range r.seen() {
		got = append(got, strings.Join(ids(turn.Events), " "))
	}
	r.equal(got, want)
}

func (r *rig) ok(err error) {
	r.Helper()
	r.is(err, nil)
}

func (r *rig) is(got, want error) {
	r.Helper()
	if !errors.Is(got, want) {
		r.Fatalf("got error %v, want %v", got, want)
	}
}

// says checks that there is an error, and that it has each phrase.
func (r *rig) says(err error, phrases ...string) {
	r.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			r.Fatalf("got error %v, want one with %q", err, phrase)
		}
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("-want +got:\n%s", diff)
	}
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func nowMS() uint64 { return uint64(time.Now().UnixMilli()) }

// mention returns an addressed message, which is interactive.
func mention(id string) event.Event {
	return event.Event{
		ID: id, Source: "channel:chat", Conversation: "room", Sender: event.Sender{ID: "ana"},
		Kind: event.KindMention, ReceivedAtMS: nowMS(),
	}
}

// trigger returns an event in a conversation of its own, which is background work.
func trigger(id string) event.Event {
	return event.Event{
		ID: id, Source: "app:ops", Conversation: id, Sender: event.Sender{ID: "app:ops"},
		Kind: event.KindTrigger, ReceivedAtMS: nowMS(),
	}
}

// apart returns a mention that shares no conversation and no sender.
func apart(id string) event.Event {
	e := mention(id)
	e.Conversation, e.Sender.ID = id, id
	return e
}

// echo returns a message of the agent's own, which is dropped at once.
func echo(id string) event.Event {
	e := mention(id)
	e.Sender.Self = true
	return e
}

func saying(text string, e event.Event) event.Event {
	e.Text = text
	return e
}

// series returns n events, whose ids are prefix and a number from 1.
func series(prefix string, n int, build func(id string) event.Event) []event.Event {
	events := make([]event.Event, n)
	for i := range events {
		events[i] = build(prefix + strconv.Itoa(i+1))
	}
	return events
}

func ids(events []event.Event) []string {
	list := make([]string, len(events))
	for i := range events {
		list[i] = events[i].ID
	}
	return list
}
