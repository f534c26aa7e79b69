package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
)

func (r *rig) tryList(q event.Query) (page event.Page, err error) {
	l := &operator.EventListing{Query: q, Page: &page}
	err = r.run(Input{}, func(s *State) (bool, error) { return s.Inspector.ListEvents(l) })
	return page, err
}

func (r *rig) list(q event.Query) event.Page {
	r.Helper()
	page, err := r.tryList(q)
	if err != nil {
		r.Fatal(err)
	}
	return page
}

func listedIDs(page event.Page) (ids []string) {
	for _, e := range page.Events {
		ids = append(ids, e.Event.ID)
	}
	return ids
}

// texts returns the listed events' lines, newest first.
func (r *rig) texts() string {
	var texts []string
	for _, e := range r.list(event.Query{}).Events {
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, "|")
}

// stores reports whether any record holds a text.
func (r *rig) stores(text string) bool {
	return r.memory.Scan(context.Background(), "", func(key string, value []byte) error {
		if strings.Contains(string(value), text) {
			return errors.New(key)
		}
		return nil
	}) != nil
}

func (r *rig) keepText(ms int64) {
	r.options.KeepTextMS = &ms
	if err := r.Load(context.Background()); err != nil {
		r.Fatal(err)
	}
}

func from(sender string, e event.Event) event.Event {
	e.Sender.ID = sender
	return e
}

func amending(kind event.Kind, target string, e event.Event) event.Event {
	e.Kind, e.Target = kind, target
	return e
}

func numbered(first, n int) (events []event.Event) {
	for i := range n {
		events = append(events, direct(fmt.Sprint(first+i), fmt.Sprint("c", first+i), "hello"))
	}
	return events
}

func TestListEventsFilters(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("done", "dm", "first"))
	r.answer(event.StatusAccepted)
	r.ingest(everything, from("Bo <bo@x.example>", direct("dead", "mail", "Invoice\n  overdue")))
	r.answer(event.StatusRejected)
	r.wall += 1000
	r.ingest(everything, aside("heard", "room", "lunch?"), direct("open", "dm", "still there?"))
	for want, q := range map[string]event.Query{
		"[open heard dead done]": {Source: "S*"},
		"[]":                     {Search: "first"}, // Its text is erased.
		"[dead]":                 {Sender: "BO@x.example", Search: "overdue INVOICE mail"},
		"[open done]":            {Conversation: "dm"},
		"[open dead]":            {Dispositions: []event.Disposition{event.Dead, event.Accepted}},
		"[open heard]":           {SinceMS: uint64(r.wall)},
		"[dead done]":            {UntilMS: uint64(r.wall)},
		"[heard done]":           {Events: []event.Ref{{Source: "s", ID: "done"}, {Source: "s", ID: "none"}, {Source: "s", ID: "heard"}}},
	} {
		r.want(fmt.Sprintf("%+v", q), listedIDs(r.list(q)), want)
	}
	r.want("texts", r.texts(), "still there?|lunch?|Invoice overdue|")
	open := r.list(event.Query{}).Events[0]
	r.want("entry", []any{open.Conversation, open.Sender, open.ArrivedAtMS, open.Waiting.Place}, []any{"dm", "ana", r.wall, event.PlaceHost})

	for _, q := range []event.Query{
		{Before: "soon"}, {After: "99.0"}, {Before: "1.1", After: "1.0"}, {SinceMS: 5, UntilMS: 5},
		{Dispositions: []event.Disposition{"lost"}}, {Search: strings.Repeat("a", 2000)}, {Events: make([]event.Ref, 201)},
	} {
		if _, err := r.tryList(q); !errors.Is(err, operator.ErrInvalid) {
			t.Errorf("%.80v: got %v", q, err)
		}
	}
}

func TestPagesCoverEveryEventOnce(t *testing.T) {
	r := newRig(t, unlimited)
	r.ingest(Input{}, numbered(0, 300)...)
	r.wall += recent.MaxAgeMS // These are now too old for the record, and are listed for being pending.
	cursor := r.list(event.Query{}).Latest
	r.ingest(Input{}, numbered(300, 400)...)
	r.restart()
	want := ids(numbered(0, 700))

	var got []string
	for q, more := (event.Query{Limit: 70}), true; more; more = q.Before != "" {
		page := r.list(q)
		r.want("page size", len(page.Events), 70)
		got, q.Before = append(got, listedIDs(page)...), page.Next
	}
	slices.Reverse(got)
	r.want("paged back", got, want)

	got = nil
	for more := true; more; {
		page := r.list(event.Query{After: cursor, Limit: 1000})
		slices.Reverse(page.Events)
		got, cursor, more = append(got, listedIDs(page)...), page.Latest, page.More
	}
	r.want("followed", got, want[300:])
	r.want("new since", listedIDs(r.list(event.Query{After: cursor})), "[]")
}

func TestAListingTakesShortSteps(t *testing.T) {
	r := newRig(t, unlimited)
	r.ingest(Input{}, numbered(0, 10_000)...)
	r.restart()
	l, steps := &operator.EventListing{Query: event.Query{Search: "absent"}, Page: new(event.Page)}, 0
	_ = r.run(Input{}, func(s *State) (bool, error) {
		steps++
		before := s.reader.reads
		done, err := s.Inspector.ListEvents(l)
		r.want("a step keeps to its reads", s.reader.reads-before <= backlog.ScanReads, true)
		return done, err
	})
	r.want("a step looks at one block", steps >= 10_000/backlog.ScanEvents, true)
}

func TestKeptLines(t *testing.T) {
	const hour = 3_600_000
	r := newRig(t, unlimited)
	r.keepText(24 * hour)
	secret := direct("a", "a", "use xoxb-12345678 and password=hunter22")
	secret.Raw = []byte(`{"token":"xoxb-12345678"}`)
	r.ingest(everything, secret, direct("b", "b", "regretted"), direct("c", "c", "mistyped"), direct("d", "d", strings.Repeat("é", 500)))
	r.answer(event.StatusAccepted)
	r.ingest(everything,
		amending(event.KindDelete, "b", direct("e", "b", "regretted")), amending(event.KindEdit, "c", direct("f", "c", "corrected")),
		from("eve", amending(event.KindDelete, "a", direct("g", "a", ""))),
		amending(event.KindDelete, "i", direct("h", "i", "")), direct("i", "i", "overtaken"))
	r.answer(event.StatusAccepted)
	r.restart() // An instance with no setting of its own follows the store's.
	r.advance(hour)
	r.answer(event.StatusAccepted)
	r.want("lines", r.texts(), "|||||"+strings.Repeat("é", 120)+"…|corrected||use [redacted] and password=[redacted]")
	for _, text := range []string{"xoxb", "hunter22", "regretted", "mistyped", "overtaken"} {
		r.want(text+" is stored", r.stores(text), false)
	}

	r.ingest(everything, numbered(0, 300)...) // The first lines leave the log for a block.
	r.ingest(everything, direct("j", "j", "younger"))
	r.advance(23 * hour)
	for len(r.calls) > 0 {
		r.answer(event.StatusAccepted)
	}
	r.want("expired lines found", listedIDs(r.list(event.Query{Search: "corrected"})), "[]")
	r.advance(hour / 2)
	r.advance(0)
	r.want("stored after expiry", []bool{r.stores("corrected"), r.stores("younger")}, []bool{false, true})

	r.keepText(0)
	if err := r.EraseEnded(context.Background(), func() bool { return false }); err != nil {
		t.Fatal(err)
	}
	r.want("stored with none to keep", []bool{r.stores("hello"), r.stores("younger")}, []bool{false, false})
}

func TestListTurns(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("sent", "a", "with the host"))
	r.ingest(stagesOnly, alert("alert", "ops", "critical: disk failed"), direct("next", "b", "waiting"), direct("last", "c", "too"))
	list := func(limit uint32) (page event.TurnPage) {
		l := &operator.TurnListing{Query: event.TurnQuery{Limit: limit}, Page: &page}
		_ = r.run(Input{}, func(s *State) (bool, error) {
			done, err := s.Inspector.ListTurns(l)
			r.want("changed", s.Changed(), false)
			return done, err
		})
		return page
	}
	page := list(2)
	r.want("total and listed", []any{page.Total, len(page.Turns)}, []int{4, 2})
	sent := page.Turns[0]
	r.want("first", []any{sent.ID, sent.Waiting.Place, sent.Events, strings.Contains(sent.Summary, "with the host")}, []any{r.calls[0].Turn.ID, event.PlaceHost, 1, true})
	r.want("all listed", len(list(0).Turns), 4)
	r.want("second", page.Turns[1].Waiting.Place, event.PlaceLane)
}
