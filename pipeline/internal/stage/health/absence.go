package health

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// reachedMS is how long a call must stay open to show that a host has it. A call that
// finds no host ends at once.
const reachedMS = 1000

// An Absence paces the search for a host that calls do not reach at all. Such calls
// cost nothing, so they are made more often than probes. The zero value has a host.
type Absence struct {
	since, pauseMS, pausedUntil int64
	looking                     bool // a call is open to find out whether the host is back
}

// Absent reports whether the latest call reached nobody.
func (a *Absence) Absent() bool { return a.pauseMS > 0 }

// PausedUntil returns the time before which no call should start.
func (a *Absence) PausedUntil() int64 { return a.pausedUntil }

// Missed notes a call that reached nobody. The pause doubles from minMS to maxMS.
func (a *Absence) Missed(minMS, maxMS, now int64) {
	if !a.Absent() {
		a.since = now
	}
	if a.looking || now >= a.pausedUntil {
		a.pauseMS = min(max(2*a.pauseMS, minMS, 1), work.Wait(uint64(max(maxMS, 1))))
		a.pausedUntil = now + a.pauseMS
	}
	a.looking = false
}

// Look notes that a call has started to find out whether the host is back.
func (a *Absence) Look(now int64) { a.looking, a.pausedUntil = true, now+reachedMS }

// Reached notes that the host has answered.
func (a *Absence) Reached() { *a = Absence{} }

// Tick ends the absence if the call that looks for the host has stayed open.
func (a *Absence) Tick(now int64) {
	if a.looking && now >= a.pausedUntil {
		a.Reached()
	}
}

// EndPause ends the pause, for a turn that a person is waiting for.
func (a *Absence) EndPause() {
	if !a.looking {
		a.pausedUntil = 0
	}
}

// Status describes a host that is absent.
func (a *Absence) Status(clock work.Clock) *event.AgentStatus {
	return &event.AgentStatus{State: event.AgentDown, SinceMS: clock.ToWall(a.since), LastError: "no agent is connected"}
}
