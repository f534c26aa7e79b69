package alerts

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// news is what one event says about an alert, given what came before it.
type news uint8

const (
	noAlert news = iota
	unchanged
	stillFlapping
	// The rest are told.
	fired
	newSubject
	escalated
	jumped
	recovered
	returned
	reminder
	flapping
)

func (n news) isTold() bool { return n >= fired }

const (
	// An alert is flapping at its flapChanges-th change, if each came within settleMS
	// of the one before: it recovers, returns, recovers and returns. It has settled
	// once settleMS pass without a change.
	flapChanges = 4
	settleMS    = 15 * 60_000
)

// An alert is the life of one alert so far. It holds hashes, and no text.
type alert struct {
	// What it is about. An alert with a key needs only the group.
	group uint64
	kind  kinds.Kind
	names uint64
	topic reading.Topic

	firing   bool
	stated   bool // its sender states its severity
	promoted bool // it was told with at least the importance of a failure
	flapping bool
	changes  uint8 // in quick succession

	severity, peak reading.Severity
	figures        reading.Figures // as last told

	seenAt, toldAt, changedAt int64
}

// fire applies an event that says that a known alert is firing.
func (a *alert) fire(f *decide.Facts) news {
	r, now := f.Reading(), f.Clock.Now
	n := a.compare(f)
	if n == unchanged && a.flapping && now-a.changedAt >= settleMS {
		a.flapping = false
		n = reminder // The alert has stopped flapping, and is still firing.
	}
	if !n.isTold() && r.Severity >= reading.Error && now-a.toldAt >= work.Wait(f.Policy.Attention.Alerts.ReminderMS) {
		n = reminder
	}
	a.record(f, n)
	return n
}

// compare returns what has changed since the alert was last seen.
func (a *alert) compare(f *decide.Facts) news {
	r, now := f.Reading(), f.Clock.Now
	jump, swing := a.jump(r.Figures)
	switch {
	case r.Severity > a.peak && a.firing:
		return escalated
	case !a.firing && r.Severity > a.peak:
		a.change(now, returned)
		return returned
	case !a.firing:
		return a.change(now, returned)
	case r.Severity > a.severity:
		return a.change(now, escalated)
	case jump && !swing:
		return jumped
	case jump:
		return a.change(now, jumped)
	case hasKey(f):
		return unchanged
	case !a.isLike(f): // Its sender has lowered its level, and reworded it.
		return a.change(now, fired)
	case now-a.seenAt >= work.Wait(f.Policy.Salience.Habituation.WindowMS):
		// Without a key, the same words after a long silence are another occurrence.
		return fired
	}
	return unchanged
}

// jump reports whether a figure has jumped since it was last told, and whether that
// may be one swing of many: a percentage that falls, or that rises while flapping.
func (a *alert) jump(figures reading.Figures) (jump, swing bool) {
	for i, now := range figures {
		if told := a.figures[i]; now.JumpsFrom(told, told) || now.NearsFullFrom(told) {
			return true, now.Unit == reading.Percent && (now.Value < told.Value || a.changes > 0)
		}
	}
	return false, false
}

// resolve applies an event that says that the alert is over.
func (a *alert) resolve(now int64) news {
	n := noAlert
	if a.firing {
		n = a.change(now, recovered)
	} else if a.flapping && now-a.changedAt >= settleMS {
		a.flapping = false
		n = recovered
	}
	a.firing = false
	a.seenAt = now
	return n
}

// change counts a change that could happen over and over. It returns n, unless the
// change makes the alert flap or it is flapping already.
func (a *alert) change(now int64, n news) news {
	if now-a.changedAt >= settleMS {
		a.changes, a.flapping = 0, false
	}
	a.changes = min(a.changes+1, flapChanges)
	a.changedAt = now
	switch {
	case a.flapping:
		return stillFlapping
	case a.changes == flapChanges && n != recovered:
		// While an alert flaps, the last thing that the agent is told must not be a recovery.
		a.flapping = true
		return flapping
	}
	return n
}

// record notes a firing event, and what was made of it.
func (a *alert) record(f *decide.Facts, n news) {
	r := f.Reading()
	a.kind, a.names, a.topic = r.Kind, r.Names, r.Topic
	a.firing, a.stated = true, r.Stated
	a.severity, a.peak = r.Severity, max(a.peak, r.Severity)
	a.seenAt = f.Clock.Now
	if n.isTold() {
		a.toldAt = f.Clock.Now
		a.promoted = a.promoted || f.IsPromoted() || n == escalated || n == jumped
	}
	if n != unchanged {
		a.figures = r.Figures
	}
}
