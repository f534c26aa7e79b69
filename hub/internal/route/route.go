// Package route shapes notices as pipeline events that, under the shipped
// configuration, reach the right lane however old, many or alike they are.
package route

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// perSource is the burst that the shipped rate limit allows one sender of one
// source. No source ever gets more, so none is limited, and those that arrive
// together share a turn, so thousands of notices do not overflow a lane.
//
// The pipeline knows a duplicate by its source and id, so a notice's source
// depends only on what never changes, such as its place in the log.
const perSource = 30

// A Place is where in the pipeline a notice goes.
type Place struct {
	stream       string
	group, round int
}

const (
	alerts    = "hub:alerts"
	events    = "hub:events"
	summaries = "hub:summaries"
)

// Alert places the log's nth blocked or critical event, from 0.
func Alert(n int) Place { return Place{stream: alerts, group: n / perSource} }

// Event places the log's nth other event.
func Event(n int) Place { return Place{stream: events, group: n / perSource} }

// Summary places an edition of the summary of the log's nth run.
func Summary(n, edition int) Place {
	const editions = 3
	return Place{summaries, n / (perSource / editions), edition / editions}
}

func (p Place) source() string {
	if p.stream == summaries {
		return fmt.Sprintf("%s:%d.%d", p.stream, p.group, p.round)
	}
	return fmt.Sprintf("%s:%d", p.stream, p.group)
}

// Interactive returns an event that is direct and addressed to the agent, which
// outweighs the greatest age penalty.
func Interactive(p Place, id, text string, now time.Time) event.Event {
	e := notification(p, id, text, now)
	e.Addressed, e.Direct = true, true
	return e
}

// fullPenaltyAge is past the age at which the shipped penalty stops growing.
const fullPenaltyAge = 25 * time.Minute

// Background returns an event for the background lane. Its text must hold the
// keyword "failed".
//
// A fresh event with a keyword scores 45, which is actionable. One without falls
// to the digest if the agent is away for eleven minutes. With both the keyword
// and the whole age penalty it scores 25, whenever the pipeline comes to it.
func Background(p Place, id, text string, now time.Time) event.Event {
	return notification(p, id, text, now.Add(-fullPenaltyAge))
}

func notification(p Place, id, text string, at time.Time) event.Event {
	return event.Event{
		ID: id, Source: p.source(), Conversation: p.stream,
		Sender: event.Sender{ID: "hub", Display: "Task hub"}, Kind: event.KindNotification,
		Text: text + " [ref " + word(id) + "]", ReceivedAtMS: uint64(max(0, at.UnixMilli())),
	}
}

// word spells an id in consonants. Habituation overlooks ids and numbers, and
// would otherwise take every summary for a repeat of the first.
func word(id string) string {
	const letters = "ghjklmnpqrstvwxz"
	sum := sha256.Sum256([]byte(id))
	for i, b := range sum {
		sum[i] = letters[b%16]
	}
	return string(sum[:8])
}
