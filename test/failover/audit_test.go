package failover

import (
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// audit checks the promise, by what the senders and the host saw against what
// the instances say. The load has finished, and a kill has cut one turn short.
func (d *deployment) audit(cut event.Turn) {
	t := d.t
	d.recorder.await(t, "the backlog to empty", func() bool { return d.stats(0).Held.Total() == 0 })
	deliveries, outcomes := d.recorder.seen()
	turnOf, turns := d.auditDeliveries(deliveries)
	if calls := slices.DeleteFunc(slices.Clone(deliveries), func(x Delivery) bool { return x.Turn.ID != cut.ID }); len(calls) < 2 {
		t.Errorf("%s was in flight at a kill, and was not delivered again", cut.ID)
	}

	want := event.OutcomeCounts{Delivered: uint64(len(turnOf)), Dropped: uint64(len(d.taken) - len(turnOf))}
	for slot := range instances {
		if stats := d.stats(slot); stats.Accepted != uint64(len(d.taken)) || stats.Outcomes != want {
			t.Errorf("slot %d counts %d accepted and %+v, want %d and %+v", slot, stats.Accepted, stats.Outcomes, len(d.taken), want)
		}
	}

	// An outcome can be lost with its process, but is never told twice.
	told := map[event.Ref]bool{}
	for _, o := range outcomes {
		if told[o.Event] || o.TurnID != turnOf[o.Event] {
			t.Errorf("outcome %+v: told before: %v; its turn was %q", o, told[o.Event], turnOf[o.Event])
		}
		told[o.Event] = true
	}

	for i, x := range d.explainAll(d.owner(deliveries[len(deliveries)-1].By)) {
		e, ending := d.taken[i], event.Delivered
		if e.Sender.Self {
			ending = event.Dropped
		}
		if x.Outcome == nil || x.Outcome.Disposition != ending || x.Outcome.TurnID != turnOf[e.Ref()] {
			t.Fatalf("%s is explained as %+v, want %s in turn %q", e.ID, x.Outcome, ending, turnOf[e.Ref()])
		}
	}
	t.Logf("%d events in %d turns; %d deliveries were repeats", len(d.taken), turns, len(deliveries)-turns)
	d.auditStore()
}

// explainAll asks about each event that was taken: mostly the owner, and now and
// then each instance. The calls overlap, since each is a round trip or several.
func (d *deployment) explainAll(owner int) []event.Explanation {
	explanations := make([]event.Explanation, len(d.taken))
	var asking errgroup.Group
	asking.SetLimit(16)
	for i, e := range d.taken {
		slot := owner
		if i%50 == 0 {
			slot = i / 50 % instances
		}
		asking.Go(func() (err error) {
			explanations[i], err = call[event.Explanation](d.processes[slot].Load(), "Explain", e.Ref())
			return err
		})
	}
	must(d.t, asking.Wait())
	return explanations
}

// auditDeliveries checks that a turn never changed, and that each sender's
// messages first reached the host in the order sent, each in one turn.
func (d *deployment) auditDeliveries(deliveries []Delivery) (turnOf map[event.Ref]string, turns int) {
	turnOf = map[event.Ref]string{}
	first, got := map[string]event.Turn{}, map[string][]string{}
	for _, delivery := range deliveries {
		turn := delivery.Turn
		turn.Attempt = 0
		if before, repeat := first[turn.ID]; repeat {
			if !reflect.DeepEqual(turn, before) {
				d.t.Errorf("a turn changed from %+v to %+v", before, turn)
			}
			continue
		}
		first[turn.ID] = turn
		for _, e := range turn.Events {
			turnOf[e.Ref()] = turn.ID
			got[e.Sender.ID] = append(got[e.Sender.ID], e.ID)
		}
	}
	want := map[string][]string{}
	for _, e := range d.taken {
		if !e.Sender.Self {
			want[e.Sender.ID] = append(want[e.Sender.ID], e.ID)
		}
	}
	for sender := range want {
		if !slices.Equal(got[sender], want[sender]) {
			d.t.Errorf("the host got %v, want %v", got[sender], want[sender])
		}
	}
	return turnOf, len(first)
}

// auditStore stops every instance, and checks what they leave.
func (d *deployment) auditStore() {
	for slot := range instances {
		p := d.processes[slot].Load()
		p.dismiss(d.t)
		must(d.t, p.wait())
	}
	store, err := backends.Open(d.t.Context(), d.url)
	must(d.t, err)
	defer store.Close()
	health, err := pipeline.Check(d.t.Context(), store)
	must(d.t, err)
	if len(health.Problems) > 0 || health.Pending != 0 || health.Settled != uint64(len(d.taken)) {
		d.t.Errorf("the store's health is %+v, want %d events settled", health, len(d.taken))
	}
}
