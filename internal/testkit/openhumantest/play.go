package openhumantest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Traffic is recorded events, to be sent as OpenHuman would get them. It sends no
// chat messages as such, so those are offers to a pinned source of the same name.
// Triggers and notifications are webhooks.
type Traffic []event.Event

// Merge lays recordings over one another with their middles at the same time, so
// that an outage in the middle hits them all. Each is in order of time.
func Merge(recordings ...[]event.Event) Traffic {
	const middle = 1 << 50 // far enough from zero for any recording
	var traffic Traffic
	for _, events := range recordings {
		for _, e := range events {
			e.ReceivedAtMS = e.ReceivedAtMS + middle - (events[0].ReceivedAtMS+events[len(events)-1].ReceivedAtMS)/2
			traffic = append(traffic, e)
		}
	}
	slices.SortStableFunc(traffic, func(a, b event.Event) int { return cmp.Compare(a.ReceivedAtMS, b.ReceivedAtMS) })
	return traffic
}

func isChat(e event.Event) bool {
	return e.Kind != event.KindTrigger && e.Kind != event.KindNotification
}

// Pinned lists the sources to put in [Options.Pinned].
func (t Traffic) Pinned() (sources []string) {
	for _, e := range t {
		if isChat(e) && !slices.Contains(sources, e.Source) {
			sources = append(sources, e.Source)
		}
	}
	return sources
}

// Span returns the time from the first event to the last.
func (t Traffic) Span() time.Duration { return t.offset(t[len(t)-1]) }

func (t Traffic) offset(e event.Event) time.Duration {
	return time.Duration(e.ReceivedAtMS-t[0].ReceivedAtMS) * time.Millisecond
}

// Play sends the traffic at the host's speed, and takes the provider down for the
// length of outage, from the middle of the traffic on. It returns when both are over.
func (h *Host) Play(ctx context.Context, traffic Traffic, outage time.Duration) error {
	start := time.Now()
	middle := h.scaled(traffic.Span() / 2)
	back := make(chan struct{})
	go func() {
		defer close(back)
		sleep(ctx, middle)
		h.SetOutage(true)
		sleep(ctx, h.scaled(outage))
		h.SetOutage(false)
	}()
	for _, e := range traffic {
		sleep(ctx, h.scaled(traffic.offset(e))-time.Since(start))
		sent := Webhook(strings.ReplaceAll(e.Source, ":", "-"), e.ID, e.Text)
		if isChat(e) {
			sent = External(e.Source, e.ID, e.Conversation, e.Text)
		}
		if _, err := h.Send(ctx, sent); err != nil {
			return fmt.Errorf("send %s of %s: %w", e.ID, e.Source, err)
		}
	}
	<-back
	return ctx.Err()
}

// minPoll keeps a host that is sped up from spending the processor on calls to Stats.
const minPoll = 50 * time.Millisecond

// AwaitIdle returns the module's Stats once nothing is pending. If ctx ends first,
// it returns the last that it got, and an error.
func (h *Host) AwaitIdle(ctx context.Context) (last event.Stats, err error) {
	for {
		stats, err := h.Stats(ctx)
		if err != nil {
			return last, err
		}
		if stats.Held.Total() == 0 {
			return stats, nil
		}
		last = stats
		sleep(ctx, max(h.scaled(5*time.Second), minPoll))
	}
}
