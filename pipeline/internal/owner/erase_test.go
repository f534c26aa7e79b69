package owner_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestAStandbyListsAndErases(t *testing.T) {
	simulate(t, func(r *rig) {
		r.open(pipeline.Options{Host: pipeline.HostFunc(r.deliver), Journal: r.TempDir(), KeepText: new(time.Hour)})
		wait(time.Second)
		standby := r.open(pipeline.Options{}) // It has no say in how long text is kept.
		e := saying("my secret", mention("m1"))
		_, err := r.offer(standby, e)
		r.ok(err)
		wait(time.Minute)

		page, err := standby.ListEvents(r.ctx, event.Query{Search: "secret"})
		r.ok(err)
		r.equal([]any{len(page.Events), page.Events[0].Text, page.Events[0].Outcome.Disposition}, []any{1, "my secret", event.Delivered})
		turns, err := standby.ListTurns(r.ctx, event.TurnQuery{})
		r.ok(err)
		r.equal(turns, event.TurnPage{Turns: []event.WaitingTurn{}})

		erased, err := standby.Erase(r.ctx, event.Erasure{Sender: e.Sender.ID})
		r.ok(err)
		r.equal(erased, event.Erased{Recent: 1, Journal: 1})
		r.equal(r.call(standby, "ListEvents", `{}`), `{"events":[],"latest":"1.0"}`)

		for _, c := range [][2]string{{"Erase", `{}`}, {"Erase", `{"sender":"a","sorce":"b"}`}, {"ListEvents", `{"before":"x"}`}} {
			_, err = standby.Call(r.ctx, c[0], []byte(c[1]))
			r.is(err, pipeline.ErrInvalid)
		}
	})
}

func TestOnlyAnInstanceThatSetsKeepTextChangesTheKeptLines(t *testing.T) {
	simulate(t, func(r *rig) {
		for i, c := range []struct {
			keep *time.Duration
			want string
		}{{new(time.Hour), "my secret"}, {nil, "my secret"}, {new(time.Duration(0)), ""}} {
			p := r.open(pipeline.Options{Host: pipeline.HostFunc(r.deliver), KeepText: c.keep})
			if i == 0 {
				_, err := r.offer(p, saying("my secret", mention("m1")))
				r.ok(err)
			}
			wait(time.Minute)
			page, err := p.ListEvents(r.ctx, event.Query{})
			r.ok(err)
			r.equal(page.Events[0].Text, c.want)
			r.ok(p.Close(r.ctx))
		}
	})
}

func TestARedeliveryDoesNotPutAnErasedEventBackInTheJournal(t *testing.T) {
	simulate(t, func(r *rig) {
		p := r.open(pipeline.Options{Host: pipeline.HostFunc(r.deliver), Journal: r.TempDir()})
		e := saying("my secret", mention("m1"))
		for _, want := range []event.Erased{{Recent: 1, Journal: 1}, {}} {
			_, err := r.offer(p, e)
			r.ok(err)
			wait(time.Minute)
			erased, err := p.Erase(r.ctx, event.Erasure{Sender: e.Sender.ID})
			r.ok(err)
			r.equal(erased, want)
		}
	})
}

func TestKeepTextHasALimit(t *testing.T) {
	if _, err := pipeline.Open(t.Context(), memory.New(), pipeline.Options{KeepText: new(8 * 24 * time.Hour)}); !errors.Is(err, pipeline.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
