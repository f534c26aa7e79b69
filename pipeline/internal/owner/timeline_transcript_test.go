package owner_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A transcript is the output of a timeline.
type transcript struct {
	zero time.Time

	mu    sync.Mutex
	sent  []event.Event
	step  int
	lines []line
}

// A line is something that happened. Within one instant and step, lines are in
// order of their strand, since only those of one strand have a natural order.
type line struct {
	at, until time.Duration
	step      int
	strand    string
	ids       []string // of events that ended alike, one after another
	text      string
}

func (t *transcript) add(atMS uint64, strand, text string, ids ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := t.since(atMS)
	t.lines = append(t.lines, line{at, at, t.step, strand, ids, text})
}

func (t *transcript) since(ms uint64) time.Duration { return time.UnixMilli(int64(ms)).Sub(t.zero) }

func (t *transcript) nextStep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.step++
}

func (t *transcript) sending(e event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sent = append(t.sent, e)
}

// original returns the first event that was sent with an id.
func (t *transcript) original(id string) event.Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.sent, func(e event.Event) bool { return e.ID == id }); i >= 0 {
		return t.sent[i]
	}
	return mention(id)
}

// outcome notes an event that ends outside any turn that the host accepts.
func (t *transcript) outcome(o event.Outcome) {
	if o.Reason != event.ReasonTurn {
		strand := "1"
		if o.Disposition == event.Dead {
			strand = "4" + o.TurnID
		}
		t.add(o.AtMS, strand, fmt.Sprintf("%s: %s", o.Disposition, o.Reason), o.Event.ID)
	}
}

func (t *transcript) question(e event.Event, score uint32) {
	t.add(nowMS(), "2"+e.ID, fmt.Sprintf("asks about %s, which scores %d", e.ID, score))
}

func (t *transcript) turn(turn event.Turn) {
	text := fmt.Sprintf("%s [%s]", turn.Lane, t.eventList(turn.Events))
	if len(turn.Context) > 0 {
		text += " context [" + t.eventList(turn.Context) + "]"
	}
	if len(turn.PlatformAcks) > 0 {
		text += " acks " + refList(turn.PlatformAcks)
	}
	if turn.Attempt != 1 {
		text += fmt.Sprint(" attempt ", turn.Attempt)
	}
	t.add(nowMS(), "3"+turn.Conversation+" "+turn.Events[0].Source+" "+turn.Thread, text)
}

func (t *transcript) reply(format string, args ...any) {
	t.add(nowMS(), "5", fmt.Sprintf(format, args...))
}

// eventList names events, with whatever an edit has changed in them.
func (t *transcript) eventList(events []event.Event) string {
	names := ids(events)
	for i, e := range events {
		original := t.original(e.ID)
		if e.Text != original.Text {
			names[i] += fmt.Sprintf("=%q", e.Text)
		}
		if !slices.Equal(e.Media, original.Media) {
			names[i] += fmt.Sprint(e.Media)
		}
	}
	return abridge(names)
}

func refList(refs []event.Ref) string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.ID)
	}
	return "[" + abridge(names) + "]"
}

func abridge(names []string) string {
	if len(names) > 6 {
		return fmt.Sprintf("%s..%s (%d)", names[0], names[len(names)-1], len(names))
	}
	return strings.Join(names, " ")
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortStableFunc(t.lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.step, b.step), cmp.Compare(a.strand, b.strand))
	})
	var merged []line
	for _, l := range t.lines {
		if last := len(merged) - 1; last >= 0 && l.ids != nil && merged[last].text == l.text {
			merged[last].until, merged[last].ids = l.at, append(merged[last].ids, l.ids...)
		} else {
			merged = append(merged, l)
		}
	}
	var out []string
	for _, l := range merged {
		when := clockTime(l.at)
		if l.until != l.at {
			when += ".." + clockTime(l.until)
		}
		out = append(out, when+" "+strings.TrimSpace(abridge(l.ids)+" "+l.text))
	}
	return strings.Join(out, "\n")
}

func clockTime(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// describe gives an explanation's disposition and reason, and the fields named.
func (t *transcript) describe(x event.Explanation, fields []string) string {
	o := x.Outcome
	if o == nil {
		return "is unknown"
	}
	values := map[string]any{
		"lane": o.Lane, "turn": o.TurnID, "repeats": o.Repeats, "deferred": o.Deferred, "rules": o.Rules,
		"class": x.Class, "attempts": x.Attempts, "at": clockTime(t.since(o.AtMS)),
	}
	if o.Score != nil {
		values["score"], values["terms"] = *o.Score, nonzero(*x.Terms)
	}
	text := fmt.Sprintf("is %s: %s", o.Disposition, o.Reason)
	if w := x.Waiting; w != nil {
		if text += ", in " + string(w.Place); w.UntilMS != 0 {
			text += " until " + clockTime(t.since(w.UntilMS))
		}
	}
	for _, field := range fields {
		text += fmt.Sprintf(", %s %v", field, values[field])
	}
	if x.Why == "" {
		text += ", and nothing says why"
	}
	return text
}

func describeStats(s event.Stats, fields []string) string {
	var queues, sources []string
	for _, q := range s.Queues {
		name := q.Queue
		q.Queue = ""
		if q != (event.QueueDepth{}) {
			queues = append(queues, name+nonzero(q))
		}
	}
	for source, counts := range s.BySource {
		sources = append(sources, source+nonzero(counts))
	}
	slices.Sort(sources)
	values := map[string]any{
		"queues": queues, "outcomes": nonzero(s.Outcomes), "held": nonzero(s.Held), "sources": sources,
		"reasons": strings.TrimPrefix(fmt.Sprint(s.ByReason), "map"), "duplicates": s.Duplicates,
		"expired": s.Expired, "forgotten": s.Forgotten, "oldest": clockTime(time.Duration(s.OldestWaitingMS) * time.Millisecond),
	}
	var parts []string
	for _, field := range fields {
		parts = append(parts, fmt.Sprintf("%s %v", field, values[field]))
	}
	return strings.Join(parts, ", ")
}

// nonzero lists the fields of a struct that are not zero.
func nonzero(counts any) string {
	var parts []string
	for field, value := range reflect.ValueOf(counts).Fields() {
		if !value.IsZero() {
			parts = append(parts, fmt.Sprintf("%s:%v", strings.ToLower(field.Name), value))
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}
