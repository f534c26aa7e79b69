// Package inhibit sends the symptoms of an outage to the digest while its cause is
// firing, as the owner's inhibitions describe.
package inhibit

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// These bound the state. An alert that is forgotten for want of room inhibits
// nothing, so no event is ever held back by mistake.
const (
	slots     = 1 << 14
	maxCauses = 16 // in one scope
)

// An Inhibitor remembers the alerts that inhibit others.
type Inhibitor struct {
	scopes *table.Map[scope, *scope]
	firing *table.Map[alert, *alert]
	event  pattern.Event
}

// A scope is one inhibition, with one set of values at its equal paths.
type scope struct {
	name   uint64
	causes []alert // the latest last; some may have recovered
}

func (s *scope) Fields(c *record.Coder) {
	record.Uint(c, &s.name)
	record.Slice(c, &s.causes, func(a *alert) { a.Fields(c) })
}

// An alert is the [alerts.Group] that a firing and its recovery share.
type alert uint64

func (a *alert) Fields(c *record.Coder) { record.Uint(c, a) }

func (a alert) slot() uint64 { return uint64(a) % slots }

// New returns an inhibitor that knows of no alert.
func New() *Inhibitor {
	return &Inhibitor{scopes: table.NewMap[scope](200), firing: table.NewMap[alert](40)}
}

// Tables returns the tables to save.
func (in *Inhibitor) Tables() (scopes, firing table.Table) { return in.scopes, in.firing }

// Observe notes an alert that inhibits others, and its recovery. It runs before the
// owner's rules, so an alert inhibits wherever it goes itself.
func (in *Inhibitor) Observe(f *decide.Facts) decide.Decision {
	if len(f.Policy.Inhibitions) == 0 || f.IsPersonToAgent() {
		return decide.Pass
	}
	cause, now := alert(alerts.Group(f)), f.Clock.Now
	if f.Reading().Status == reading.Resolved {
		// A recovery seldom looks like its alert, so it need not match a pattern.
		if in.isFiring(cause, now) {
			in.firing.Delete(cause.slot())
		}
		return decide.Pass
	}
	in.event.Reset(f.Event)
	defer in.event.Reset(nil)
	var longest int64
	for i := range f.Policy.Inhibitions {
		rule := &f.Policy.Inhibitions[i]
		if !rule.While.Match(&in.event) {
			continue
		}
		s := in.scopeOf(rule, now)
		s.causes = slices.DeleteFunc(s.causes, func(a alert) bool { return a == cause || !in.isFiring(a, now) })
		s.causes = append(s.causes[max(0, len(s.causes)+1-maxCauses):], cause)
		in.scopes.Put(s.name%slots, s, now+rule.ForMS)
		longest = max(longest, rule.ForMS)
		in.firing.Put(cause.slot(), cause, now+longest)
	}
	return decide.Pass
}

// DigestSymptoms sends an event to the digest if an alert that inhibits it is firing.
// It spares a person's message, a recovery, and an alert that is a cause itself.
func (in *Inhibitor) DigestSymptoms(f *decide.Facts) decide.Decision {
	if _, named := f.History.NamedLane(); named || len(f.Policy.Inhibitions) == 0 || f.IsPersonToAgent() {
		return decide.Pass
	}
	in.event.Reset(f.Event)
	defer in.event.Reset(nil)
	firing := func(a alert) bool { return in.isFiring(a, f.Clock.Now) }
	for i := range f.Policy.Inhibitions {
		rule := &f.Policy.Inhibitions[i]
		if rule.When.Match(&in.event) && !rule.While.Match(&in.event) &&
			slices.ContainsFunc(in.scopeOf(rule, f.Clock.Now).causes, firing) && f.Reading().Status != reading.Resolved {
			f.History.Note(event.RuleInhibited)
			return decide.Digest(event.ReasonNoise).By(rule.Name)
		}
	}
	return decide.Pass
}

func (in *Inhibitor) isFiring(a alert, now int64) bool {
	row := in.firing.Get(a.slot(), now)
	return row != nil && *row == a
}

// scopeOf returns the scope of the event being matched. Two events agree on a path
// that neither has, as in Alertmanager.
func (in *Inhibitor) scopeOf(rule *policy.Inhibition, now int64) scope {
	name := xxh3.HashString(string(rule.Name))
	for _, path := range rule.Equal {
		var value uint64
		if values := in.event.At(path); len(values) > 0 {
			value = xxh3.HashString(values[0].String())
		}
		name = work.Pair(name, value)
	}
	if s := in.scopes.Get(name%slots, now); s != nil && s.name == name {
		return *s
	}
	return scope{name: name}
}
