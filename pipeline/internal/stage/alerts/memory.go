package alerts

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// The memory is a fixed number of rows of a few alerts each, so it holds at most
// 32,768. An alert that is pushed out is forgotten, and so is told once more.
const (
	rowCount  = 4096
	rowAlerts = 8
	// keepMS is how long a row outlives the last event about one of its alerts.
	keepMS = 7 * 24 * 3_600_000
)

// A row holds the alerts whose groups fall on it. It is a value, so that an event
// can be tried on a copy.
type row struct {
	alerts [rowAlerts]alert
	count  uint8
}

func (r *row) Fields(c *record.Coder) {
	record.Uint(c, &r.count)
	c.Require(r.count <= rowAlerts)
	for i := range min(r.count, rowAlerts) {
		a := &r.alerts[i]
		for _, hash := range [...]*uint64{&a.group, &a.kind.Print, &a.kind.Key, &a.names, &a.topic.First, &a.topic.Words} {
			record.Uint(c, hash)
		}
		for _, flag := range [...]*bool{&a.firing, &a.stated, &a.promoted, &a.flapping} {
			record.Bool(c, flag)
		}
		record.Uint(c, &a.changes)
		record.Uint(c, &a.severity)
		record.Uint(c, &a.peak)
		for j := range a.figures {
			record.Uint(c, &a.figures[j].Unit)
			record.Float(c, &a.figures[j].Value)
		}
		for _, at := range [...]*int64{&a.seenAt, &a.toldAt, &a.changedAt} {
			record.Int(c, at)
		}
	}
}

// rowOf returns a copy of the row on which an event's group falls.
func (a *Alerts) rowOf(f *decide.Facts) row {
	if r := a.rows.Get(Group(f)%rowCount, f.Clock.Now); r != nil {
		return *r
	}
	return row{}
}

// Group returns a hash that an alert's firing and its recovery have in common: that
// of its source and key, or else of its source, its subject and its first word.
func Group(f *decide.Facts) uint64 {
	if hasKey(f) {
		return work.Pair(f.Names.Source, words.Hash(f.Event.Alert.Key))
	}
	r := f.Reading()
	return work.Pair(work.Pair(f.Names.Source, r.Subject), r.Topic.First)
}

func hasKey(f *decide.Facts) bool { return f.Event.Alert != nil && f.Event.Alert.Key != "" }

// apply applies an event to the row, and returns its news. It also reports whether
// that news deserves the importance of a failure, whatever the event's own words.
func (r *row) apply(f *decide.Facts) (n news, promote bool) {
	if f.Reading().Status == reading.Resolved {
		return r.resolve(f)
	}
	if a := r.find(f); a != nil {
		n = a.fire(f)
		return n, n == escalated || n == jumped
	}
	n = fired
	if f.Repeats > 0 {
		n = newSubject
	}
	a := r.makeRoom()
	*a = alert{group: Group(f), changedAt: f.Clock.Now}
	a.record(f, n)
	return n, false
}

// resolve ends every alert that the event is about. A recovery goes on the lane that
// its alert took, so that it cannot arrive after the alert's return.
func (r *row) resolve(f *decide.Facts) (n news, promote bool) {
	group := Group(f)
	for i := range r.count {
		if a := &r.alerts[i]; a.group == group && (hasKey(f) || a.topic.Covers(f.Reading().Topic)) {
			own := a.resolve(f.Clock.Now)
			n, promote = max(n, own), promote || own.isTold() && a.promoted
		}
	}
	return n, promote
}

// find returns the alert that a firing event is about, or nil. An event that states
// another level for the same topic and names is about it too, however it is worded.
func (r *row) find(f *decide.Facts) (found *alert) {
	group, said := Group(f), f.Reading()
	for i := range r.count {
		switch a := &r.alerts[i]; {
		case a.group != group:
		case hasKey(f) || a.names == said.Names && a.isLike(f):
			return a
		case a.names == said.Names && a.topic == said.Topic && a.stated && said.Stated && a.severity != said.Severity:
			found = a
		}
	}
	return found
}

// isLike reports whether the event has the alert's template.
func (a *alert) isLike(f *decide.Facts) bool {
	return a.kind.Like(f.Reading().Kind, int(f.Policy.Salience.Habituation.MaxDistance))
}

// makeRoom returns a free place, or else that of the alert which was seen longest ago.
func (r *row) makeRoom() *alert {
	if r.count < rowAlerts {
		r.count++
		return &r.alerts[r.count-1]
	}
	oldest := slices.MinFunc(r.alerts[:], func(a, b alert) int { return cmp.Compare(a.seenAt, b.seenAt) })
	return &r.alerts[slices.Index(r.alerts[:], oldest)]
}
