// Package alerts follows the life of each alert, and tells only what is news about
// it: its first firing, a new subject, a rise in severity, a figure that jumps, its
// recovery and its return. An unchanged repeat goes to the digest.
//
// An alert is known by its key if the event has one, and otherwise by its source,
// its template and the names in it.
package alerts

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// Alerts holds the alerts that have fired lately.
type Alerts struct{ rows *table.Map[row, *row] }

// New returns an empty set of alerts.
func New() *Alerts { return &Alerts{table.NewMap[row](128 * rowAlerts)} }

// Table returns the table to save.
func (a *Alerts) Table() table.Table { return a.rows }

// TellNews takes back the lowering of an event's score for repeats if the event is
// news about an alert, and sends it to the digest if it is known to be none.
func (a *Alerts) TellNews(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() || f.Reading().Status == reading.NoStatus {
		return decide.Pass
	}
	var n news
	if members := membersOf(f); members != nil {
		n = a.followGroup(f, members)
	} else {
		n = a.follow(f)
	}
	switch {
	case n.isTold():
		f.Decays = 0
		f.History.Note(rules[n])
	case n != noAlert && f.Policy.Salience.Habituation.DecayPercent > 0: // At 0, the owner has turned habituation off.
		return decide.Digest(event.ReasonHabituated).By(rules[n])
	}
	return decide.Pass
}

// follow applies an event to the life of its alert, and promotes it if its news deserves that.
func (a *Alerts) follow(f *decide.Facts) news {
	row := a.rowOf(f)
	n, promote := row.apply(f)
	if n != noAlert {
		a.rows.Put(Group(f)%rowCount, row, f.Clock.Now+keepMS)
	}
	if promote && n.isTold() {
		f.Promote()
	}
	return n
}

// Foresee says what TellNews would make of an event, and remembers nothing. An event
// that is about no alert is neither news nor stale. A first firing is not reported as
// news either, since only its importance can say whether it matters. Nor is a group
// of alerts, whose members are too costly to read twice.
func (a *Alerts) Foresee(f *decide.Facts) (promoted, stale bool) {
	if r := f.Reading(); r.Status == reading.NoStatus || r.AlertGroup {
		return false, false
	}
	row := a.rowOf(f)
	n, promote := row.apply(f)
	return promote && n.isTold(), n != noAlert && !n.isTold()
}

// rules names each piece of news. A first firing needs no rule to explain it.
var rules = map[news]event.Rule{
	newSubject: event.RuleNewSubject, escalated: event.RuleEscalated, jumped: event.RuleJump,
	recovered: event.RuleRecovered, returned: event.RuleReturned, reminder: event.RuleReminder,
	flapping: event.RuleFlapping, stillFlapping: event.RuleStillFlapping, unchanged: event.RuleStillFiring,
}
