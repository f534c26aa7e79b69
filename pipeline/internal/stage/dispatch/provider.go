package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// When OpenHuman's model provider has been down for long, OpenHuman rejects every turn
// that needs the model, and tells its user that each event of that turn is dead. Those
// notices are false, since the turn comes again. To keep them few, only the smallest
// turn is sent until the provider is back.

// probeHeadStartMS is how long after the probe the turns that wait for it are looked at again.
const probeHeadStartMS = 1000

// A providerOutage lasts from such a rejection until a turn that needs the model is accepted.
type providerOutage struct {
	probe   *work.Batch          // the smallest turn that has been rejected, or nil if there is no outage
	waiting map[*work.Batch]bool // the turns that were delayed because of the outage
}

// rejectedInOutage lets a turn wait for the provider, and makes it the probe if it is
// the smallest. A digest that would be the probe gives up one event for that purpose.
func (s *Dispatcher) rejectedInOutage(d *delivery) {
	b, o := d.turn, &s.provider
	s.refused(d, health.Refusal{WaitMS: hostquirks.OutageWaitMS, Everything: true})
	turns := []*work.Batch{b}
	if !onLane(o.probe) || o.probe == b || b.Len() < o.probe.Len() {
		if b.Lane == work.DigestLane && b.Len() > 1 {
			s.lanes.Remove(b)
			turns = s.splitDigest(b, 1)
		}
		o.probe = turns[0]
	}
	for _, turn := range turns {
		s.waitForProvider(turn, s.Clock.Now+hostquirks.OutageWaitMS)
	}
}

func (s *Dispatcher) waitForProvider(b *work.Batch, until int64) {
	if s.provider.waiting == nil {
		s.provider.waiting = map[*work.Batch]bool{}
	}
	s.provider.waiting[b] = true
	s.lanes.Delay(b, until)
}

// delayBehindProbe delays a turn that would only be rejected, and reports whether it did.
// A person's turn is always tried, and a pinned turn does not need the model.
func (s *Dispatcher) delayBehindProbe(b *work.Batch) bool {
	probe, now := s.provider.probe, s.Clock.Now
	if !onLane(probe) || b == probe || b.Len() < probe.Len() || b.Slot == work.Interactive || b.Slot == work.Interrupts || s.isPinned(b) {
		return false
	}
	probeWillGo := probe.Is(work.InFlight) || probe.Due > now || s.lanes.ReadyHead(probe) == probe && s.hasRoom(probe.Slot)
	if probeWillGo {
		s.waitForProvider(b, max(probe.Due, now)+probeHeadStartMS)
	}
	return probeWillGo
}

// endProviderOutage lets the turns that waited for the provider go at once.
func (s *Dispatcher) endProviderOutage() {
	for b := range s.provider.waiting {
		if onLane(b) && !b.Is(work.InFlight) {
			s.lanes.Delay(b, 0)
		}
	}
	s.provider = providerOutage{}
}

// onLane reports whether b is still a turn that waits for the host or is with it.
func onLane(b *work.Batch) bool { return b != nil && b.Place == work.Turn && b.InLine() }
