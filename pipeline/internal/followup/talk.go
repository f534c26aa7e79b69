// Package followup follows a group conversation, to tell which of the messages
// that do not name the agent are meant for it.
package followup

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/words"
)

// A Talk is the state of one group conversation. The zero value is ready.
type Talk struct {
	people []person
	lastMS int64
}

type person struct {
	id     uint32
	withMS int64
}

// Observe takes the next chat event, and reports whether it is unaddressed but meant for the agent.
func (t *Talk) Observe(e *event.Event, nowMS, windowMS int64) (heard bool) {
	t.lastMS = nowMS
	if e.Sender.Self || e.Sender.Bot {
		return false
	}
	id := uint32(words.Hash(e.Sender.ID))
	for i := range t.people {
		if p := &t.people[i]; p.id == id {
			if e.Addressed {
				p.withMS = nowMS
			}
			return !e.Addressed && nowMS-p.withMS < windowMS
		}
	}
	if e.Addressed {
		t.people = append(t.people[max(0, len(t.people)-31):], person{id, nowMS})
	}
	return false
}

// Expires returns the time from which t may be forgotten.
func (t *Talk) Expires(windowMS int64) int64 { return t.lastMS + windowMS }

// Fields visits the stored form of t.
func (t *Talk) Fields(c *record.Coder) {
	record.Int(c, &t.lastMS)
	record.Slice(c, &t.people, func(p *person) {
		record.Uint(c, &p.id)
		record.Int(c, &p.withMS)
	})
}
