package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

func (r *rig) erase(whose event.Erasure) (counts event.Erased) {
	r.Helper()
	x := &operator.Erasure{Subject: operator.Subject{Erasure: whose}, Counts: &counts}
	if err := r.run(Input{}, func(s *State) (bool, error) { return s.Eraser.Erase(x) }); err != nil {
		r.Fatal(err)
	}
	return counts
}

func (r *rig) wantErased(texts ...string) {
	r.Helper()
	for _, text := range texts {
		r.want(text+" is stored", r.stores(text), false)
	}
	stats := r.state.Stats()
	r.want("events accounted for", accounted(stats), stats.Accepted)
}

func (r *rig) fate(id string) string {
	o := r.explain(id).Outcome
	return fmt.Sprint(o.Disposition, o.Rules)
}

// bob's messages are private, and say so.
func bob(e event.Event) event.Event {
	e.Sender.ID, e.Text = "bob-id", "private words"
	return e
}

func mentioning(id string) event.Event {
	e := aside(id, "room", "ordinary "+id)
	e.Kind = event.KindMention
	return e
}

func TestEraseReachesEveryPlace(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Attention.FollowUps.Enabled = true
	})
	r.keepText(1 << 29)
	r.ingest(everything, bob(direct("delivered", "dm:bob-id", "")))
	r.answer(event.StatusAccepted)
	r.ingest(everything, numbered(0, 300)...) // That outcome and its entry are now in stored blocks.
	for len(r.calls) > 0 {
		r.answer(event.StatusAccepted)
	}
	r.ingest(everything, bob(direct("dead", "dm:bob-id", "")))
	r.Answered(r.calls[0].ID, Reply{Answer: event.Answer{Status: event.StatusRejected, Detail: "cannot do: private words"}})
	r.calls = nil
	r.ingest(stagesOnly, aside("other", "room", "ordinary words"), bob(aside("context", "room", "")), bob(direct("turn", "dm:bob-id", "")),
		amending(event.KindEdit, "turn", bob(direct("edit", "dm:bob-id", ""))), amending(event.KindEdit, "late", bob(aside("early", "room", ""))))
	r.ingest(Input{}, bob(direct("ingress", "dm:bob-id", "")), direct("kept", "dm:ana", "ordinary too"))
	_ = r.run(Input{}, func(s *State) (bool, error) {
		_, err := s.Silencer.Add(event.Silence{Source: "s", Sender: "bob-id", UntilMS: 1 << 50})
		return true, err
	})

	r.want("another source", r.erase(event.Erasure{Sender: "bob-id", Source: "t"}).Recent, 0)
	r.want("counts", r.erase(event.Erasure{Sender: "bob-id"}), event.Erased{Pending: 3, Context: 2, Dead: 1, Recent: 7, Silences: 1})
	r.wantErased("private", "bob-id")
	r.restart()
	r.want("fates", []string{r.fate("delivered"), r.fate("dead"), r.fate("turn"), r.fate("ingress")},
		"[delivered[] dead[erased] dropped[edited erased] dropped[erased]]")
	r.want("why", r.explain("ingress").Why, "An operator erased it.")
	r.want("listed", listedIDs(r.list(event.Query{Limit: 3})), "[kept other 299]")
	r.ingest(everything, mentioning("next"))
	turns := r.answer(event.StatusAccepted)
	r.want("what goes on", [][]string{ids(turns[0].Events), ids(turns[1].Events), ids(turns[1].Context)}, "[[kept] [next] [other]]")
	r.want("a second time", r.erase(event.Erasure{Sender: "bob-id"}), event.Erased{})
}

func TestEraseOfATurnThatTheHostHasSeen(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func(*rig)
		fate          string
		resent        bool
	}{
		"then accepted": {nil, func(r *rig) { r.answer(event.StatusAccepted) }, "digest[silenced erased]", false},
		"then rejected": {nil, func(r *rig) { r.answer(event.StatusRejected) }, "dropped[silenced erased]", true},
		"then failed":   {nil, func(r *rig) { r.answer(event.StatusRetry) }, "dropped[silenced erased]", true},
		"then a crash":  {nil, (*rig).restart, "dropped[silenced erased]", true},
		"then no host": {nil, func(r *rig) {
			r.Answered(r.calls[0].ID, Reply{NoHost: true, CutShort: true})
			r.calls = nil
		}, "dropped[silenced erased]", true},
		"after it failed": {func(r *rig) { r.answer(event.StatusRetry) }, func(*rig) {}, "dropped[silenced erased]", true},
		"after it died": {func(r *rig) { r.answer(event.StatusRejected) }, func(r *rig) {
			_ = r.run(Input{}, redriveEverything)
		}, "dead[silenced erased]", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(c *config.Config) { c.Pipeline.Digest.MaxItems = 2 })
			_ = r.run(Input{}, func(s *State) (bool, error) {
				_, err := s.Silencer.Add(event.Silence{Source: "s", UntilMS: 1 << 50})
				return true, err
			})
			r.ingest(everything, bob(direct("b", "dm:bob-id", "")), direct("a", "dm:ana", "ordinary"))
			first := r.calls[0].Turn
			r.want("the digest", ids(first.Events), "[b a]")
			if c.before != nil {
				c.before(r)
			}
			r.erase(event.Erasure{Conversation: "dm:bob-id"})
			r.wantErased("private", "bob-id")
			c.after(r)
			r.advance(0)
			r.advance(600_000)
			turns := r.answer(event.StatusAccepted)
			r.want("sent again", len(turns) == 1, c.resent)
			for _, turn := range turns {
				r.want("the rest, under a new id", []any{ids(turn.Events), turn.ID != first.ID}, "[[a] true]")
			}
			r.want("fates", []string{r.fate("b"), r.fate("a")[:6]}, []string{c.fate, "digest"})
			r.wantErased("private", "bob-id")
		})
	}
}

func TestEraseInADeepBacklog(t *testing.T) {
	r := newRig(t, unlimited)
	events := numbered(0, 6000)
	for i := range 3000 {
		events[2*i] = bob(events[2*i])
	}
	r.ingest(Input{}, events...)
	r.restart()
	r.want("counts", r.erase(event.Erasure{Sender: "bob-id"}), event.Erased{Pending: 3000, Recent: 3000})
	r.restart()
	r.wantErased("private", "bob-id")
	r.want("pending", r.state.Stats().Held.Total(), 3000)
}

func TestSubject(t *testing.T) {
	ada := operator.Subject{Erasure: event.Erasure{Sender: "ada@x.example"}}
	for sender, want := range map[string]bool{"Ada <ADA@x.example>": true, "nada@x.example": false, "ada@x.example <eve@x.example>": false} {
		if got := ada.Covers(&event.Event{Source: "s", Conversation: "c", Sender: event.Sender{ID: sender}}); got != want {
			t.Errorf("%q: covered is %v", sender, got)
		}
	}
	for conversation, want := range map[string]bool{"mail:ada@x.example": true, "nada@x.example": false, "room": false} {
		if got := ada.NamedIn("turn/digest/" + conversation + "//s/1"); got != want {
			t.Errorf("%q: named is %v", conversation, got)
		}
	}
	for _, whose := range []event.Erasure{{}, {Source: "s"}, {Sender: "a", Conversation: "b"}} {
		if err := (operator.Subject{Erasure: whose}).Check(); !errors.Is(err, operator.ErrInvalid) || !strings.Contains(err.Error(), "either") {
			t.Errorf("%+v: got %v", whose, err)
		}
	}
}

// Under a steady load there is always something new to delete, so a purge must not wait for a lull.
func TestEraseEndsWhileEveryStepAcceptsABatch(t *testing.T) {
	for _, overlap := range []bool{false, true} {
		t.Run(fmt.Sprint("overlap ", overlap), func(t *testing.T) {
			const stepsBefore, stepsAllowed, batch = 60, 30, 200
			r := newRig(t, unlimited)
			r.ingest(stagesOnly, bob(aside("context", "room", "")))
			x := &operator.Erasure{Subject: operator.Subject{Erasure: event.Erasure{Sender: "bob-id"}}, Counts: new(event.Erased)}
			erasure := &Task{Run: func(s *State) (bool, error) { return s.Eraser.Erase(x) }}
			for step := 0; !erasure.Done; step++ {
				if step == stepsBefore+stepsAllowed {
					t.Fatalf("the erasure is not done after %d steps", stepsAllowed)
				}
				var arrivals []Arrival
				for _, e := range numbered(step*batch, batch) {
					e.Sender.Self = true // It is dropped at once, and leaves a body to delete.
					arrivals = append(arrivals, ingress.Arrive(&e, 100))
				}
				tasks := []*Task{{Run: func(s *State) (bool, error) { return s.Ingest(arrivals, new([]event.IngestResult)) }}}
				if step >= stepsBefore {
					tasks = append(tasks, erasure)
				}
				if _, err := r.Step(t.Context(), r.wall, Input{Tasks: tasks, Stages: true, Overlap: overlap}); err != nil {
					t.Fatal(err)
				}
			}
			r.wantErased("private", "bob-id")
		})
	}
}
