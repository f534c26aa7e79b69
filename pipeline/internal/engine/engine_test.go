package engine

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// A rig drives one engine by hand.
type rig struct {
	*testing.T
	*Engine
	memory *memory.Store
	wall   int64
	calls  []Call
	ended  map[string]event.Outcome
}

// newRig returns the owner of a new namespace, with no debounce.
func newRig(t *testing.T, change func(*config.Config)) *rig {
	c := shipped.Clone()
	c.Pipeline.Coalesce.DebounceMS = 0
	if change != nil {
		change(&c)
	}
	p, err := policy.New(c)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, memory: memory.New(), wall: 1_800_000_000_000, ended: map[string]event.Outcome{}}
	r.Engine = New(lease.New(r.memory, lease.Options{Instance: 1, Timeout: time.Minute}), p, Options{Instance: 1, RetryMinMS: 100, RetryMaxMS: 5000})
	r.acquire(lease.Look, lease.Owner)
	return r
}

// rival returns another engine on the same namespace.
func (r *rig) rival(store storage.Store, passive bool) *rig {
	other := *r
	options := r.options
	options.Instance++
	other.calls, other.Engine = nil, New(lease.New(store, lease.Options{Instance: options.Instance, Passive: passive}), r.policy, options)
	return &other
}

// restart kills the process and starts another.
func (r *rig) restart() {
	r.memory.Close()
	r.memory = r.memory.Reopen()
	*r = *r.rival(r.memory, false)
	r.acquire(lease.Look, lease.Owner)
}

func (r *rig) acquire(claim lease.Claim, want lease.Role) {
	r.Helper()
	if role, err := r.Acquire(context.Background(), claim); err != nil || role != want {
		r.Fatalf("role %d, error %v; want role %d", role, err, want)
	}
}

// run steps until there is no more to do, and returns the task's error.
func (r *rig) run(in Input, task func(*State) (bool, error)) error {
	r.Helper()
	t := &Task{Run: task, Done: task == nil}
	for more := true; more; {
		in.Tasks = nil
		if !t.Done {
			in.Tasks = []*Task{t}
		}
		effects, err := r.Step(context.Background(), r.wall, in)
		if err != nil {
			r.Fatal(err)
		}
		for _, s := range effects.Settled {
			r.ended[s.Ref.ID] = s.Outcome()
		}
		r.calls, more = append(r.calls, effects.Calls...), effects.More
	}
	return t.Err
}

var (
	everything = Input{Stages: true, Dispatch: true}
	stagesOnly = Input{Stages: true}
)

func (r *rig) tryIngest(in Input, events ...event.Event) (results []event.IngestResult, err error) {
	r.Helper()
	var arrivals []Arrival
	for i := range events {
		events[i].ReceivedAtMS = uint64(r.wall)
		size, err := eventjson.Check(&events[i])
		if err != nil {
			r.Fatal(err)
		}
		arrivals = append(arrivals, ingress.Arrive(&events[i], size))
	}
	err = r.run(in, func(s *State) (bool, error) { return s.Ingest(arrivals, &results) })
	return results, err
}

func (r *rig) ingest(in Input, events ...event.Event) {
	r.Helper()
	if _, err := r.tryIngest(in, events...); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) advance(ms int64) {
	r.Helper()
	r.wall += ms
	if err := r.run(everything, nil); err != nil {
		r.Fatal(err)
	}
}

// answer gives every call in flight the same answer, and returns their turns.
func (r *rig) answer(status event.Status) (turns []event.Turn) {
	r.Helper()
	calls := r.calls
	r.calls = nil
	for _, c := range calls {
		r.Answered(c.ID, Reply{Answer: event.Answer{Status: status, Detail: "no"}})
		turns = append(turns, c.Turn)
	}
	r.advance(0)
	return turns
}

func (r *rig) explain(id string) event.Explanation {
	r.Helper()
	x, err := r.state.Inspector.Explain(event.Ref{Source: "s", ID: id})
	if err != nil {
		r.Fatal(err)
	}
	return x
}

func (r *rig) want(what string, got, want any) {
	r.Helper()
	if g, w := fmt.Sprint(got), fmt.Sprint(want); g != w {
		r.Errorf("%s: got %s, want %s", what, g, w)
	}
}

func direct(id, conversation, text string) event.Event {
	return event.Event{
		ID: id, Source: "s", Conversation: conversation, Sender: event.Sender{ID: "ana"}, Kind: event.KindMessage, Direct: true, Text: text,
	}
}

func aside(id, conversation, text string) event.Event {
	e := direct(id, conversation, text)
	e.Direct = false
	return e
}

func alert(id, conversation, text string) event.Event {
	e := aside(id, conversation, text)
	e.Kind = event.KindNotification
	return e
}

func ids(events []event.Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func unlimited(c *config.Config) {
	c.Pipeline.Gate.RateLimits = config.RateLimits{}
	c.Pipeline.Salience.Habituation.DecayPercent = 0
}
