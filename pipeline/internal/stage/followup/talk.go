// Package followup follows a group conversation, to tell which of the messages
// that do not name the agent are meant for it.
//
// Someone becomes the agent's partner by addressing it or being addressed by
// it. A partner is heard until they turn to someone else or the talk lapses.
// Others are heard only in answer to a remark that the agent makes to the room.
package followup

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

const (
	maxPeople  = 24
	maxInvited = 4
	// memoryWindows is for how many windows a silent person's name is known.
	memoryWindows = 5
	// maxUnanswered is how many messages a partner is heard for without a word
	// from the agent, once other people are speaking too.
	maxUnanswered = 3
	// remarkReplies is how many messages after a remark to the room may answer it.
	remarkReplies = 2
	// remarkShare divides the window to give how long they have.
	remarkShare = 3
)

// A Talk is the state of one group conversation. It holds hashes and times, and
// never a name or a text. The zero value is ready.
type Talk struct {
	lastMS int64
	people []person // the latest speaker last

	agent   names
	said    [8]hash                // the agent's latest messages
	invited [maxInvited]invitation // the latest first

	remark     span  // while the agent's last message, which was for nobody, is fresh
	remarkLeft uint8 // the messages that may still answer it
}

// An invitation is the agent's call to someone who has not spoken yet.
type invitation struct {
	name hash
	talk span
}

// A span is a time in a thread.
type span struct {
	thread  hash
	untilMS int64
}

func (s span) holds(m moment) bool { return s.thread == m.thread && m.nowMS < s.untilMS }

// A moment is where and when an event is observed.
type moment struct {
	thread          hash
	nowMS, windowMS int64
}

// Observe takes the conversation's next chat event, the agent's own included. It
// reports whether e is not addressed to the agent but is meant for it. A talk
// lapses windowMS after its last exchange.
func (t *Talk) Observe(e *event.Event, nowMS, windowMS int64) (heard bool) {
	if e.Kind != event.KindMessage && e.Kind != event.KindReply && e.Kind != event.KindMention {
		return false
	}
	m := moment{nowMS: nowMS, windowMS: bounded(windowMS)}
	if e.Thread != nil {
		m.thread = hashOf(*e.Thread)
	}
	t.forget(m)
	t.lastMS = max(t.lastMS, nowMS)
	if e.Sender.Self {
		t.agentSpeaks(e, m)
		return false
	}
	return t.personSpeaks(e, m)
}

func (t *Talk) agentSpeaks(e *event.Event, m moment) {
	t.agent = namesOf(e.Sender)
	a := t.audienceOf(e)
	push(t.said[:], hashOf(e.ID))

	turned := a.stranger || slices.ContainsFunc(a.people[:], call.isAddress)
	toRoom := !turned
	for i := range t.people {
		p := &t.people[i]
		switch {
		case a.people[i] != uncalled, !turned && p.awaits(m):
			// An answer this late may as well be a remark to the room.
			toRoom = toRoom && a.people[i] == uncalled && m.nowMS >= p.talk.untilMS
			p.exchange(m)
			p.answered = true
		case turned:
			p.current = false
		}
	}
	for _, name := range a.unknown {
		if name != 0 {
			push(t.invited[:], invitation{name, span{m.thread, m.nowMS + m.windowMS}})
		}
	}
	t.remark, t.remarkLeft = span{}, 0
	if toRoom {
		t.remark, t.remarkLeft = span{m.thread, m.nowMS + m.windowMS/remarkShare}, remarkReplies
	}
}

func (t *Talk) personSpeaks(e *event.Event, m moment) (heard bool) {
	p := t.speaker(e.Sender)
	a := t.audienceOf(e)
	wasPresent := m.nowMS < p.presentMS
	p.presentMS = m.nowMS + m.windowMS
	push(p.said[:], hashOf(e.ID))

	turned := a.stranger
	for i := range t.people[:len(t.people)-1] {
		other := &t.people[i]
		other.crowded = other.crowded || other.talk.thread == m.thread
		if a.people[i].isAddress() {
			turned, other.calledAway = true, true
		}
	}
	answersRemark := t.remarkLeft > 0 && t.remark.holds(m)
	if answersRemark {
		t.remarkLeft--
	}

	isAddressed := policy.IsAddressed(e)
	switch {
	case p.bot:
	case isAddressed || a.agent.isAddress(), !turned && t.isUnderAgent(p, m):
		p.exchange(m)
		heard = !isAddressed
	case p.talk.thread != m.thread && m.nowMS < p.talk.untilMS:
		return false // what they say elsewhere does not end the talk
	case turned:
		p.leave(m)
	case p.talk.holds(m) && !p.drifted():
		p.current, heard = true, true
		p.unanswered = min(p.unanswered+1, maxUnanswered)
	default:
		p.leave(m)
		// Someone who has only just come in brings a subject of their own.
		heard = answersRemark && wasPresent
	}
	p.answered = false
	return heard
}

// isUnderAgent reports whether p opens or enters a thread that hangs from one of
// the agent's messages. Once there, they are a partner like any other.
func (t *Talk) isUnderAgent(p *person, m moment) bool {
	return m.thread != 0 && p.talk.thread != m.thread && slices.Contains(t.said[:], m.thread)
}

// speaker moves sender to the end of people, making room if they are new, and
// hands them any invitation in their name.
func (t *Talk) speaker(sender event.Sender) *person {
	p := person{id: hashOf(sender.ID)}
	if i := slices.IndexFunc(t.people, func(known person) bool { return known.id == p.id }); i >= 0 {
		p = t.people[i]
		t.people = slices.Delete(t.people, i, i+1)
	} else if len(t.people) == maxPeople {
		// A crowd does not push out a partner.
		i = max(0, slices.IndexFunc(t.people, func(known person) bool { return known.talk.untilMS <= t.lastMS }))
		t.people = slices.Delete(t.people, i, i+1)
	}
	p.names, p.bot = namesOf(sender), sender.Bot
	for i, invited := range t.invited {
		if invited.name != 0 && (invited.name == p.names.id || invited.name == p.names.given) {
			if invited.talk.untilMS > p.talk.untilMS {
				p.talk, p.answered = invited.talk, true
			}
			t.invited[i] = invitation{}
		}
	}
	t.people = append(t.people, p)
	return &t.people[len(t.people)-1]
}

// push puts v first in latest, and drops the oldest.
func push[T any](latest []T, v T) {
	copy(latest[1:], latest)
	latest[0] = v
}

func (t *Talk) forget(m moment) {
	if m.nowMS >= t.Expires(m.windowMS) {
		*t = Talk{}
	}
	t.people = slices.DeleteFunc(t.people, func(p person) bool {
		return m.nowMS-max(p.presentMS, p.talk.untilMS) >= (memoryWindows-1)*m.windowMS
	})
}

// Expires returns the time from which t behaves as the zero value does, and so
// may be forgotten.
func (t *Talk) Expires(windowMS int64) int64 { return t.lastMS + memoryWindows*bounded(windowMS) }

// bounded keeps sums of windows from overflowing.
func bounded(windowMS int64) int64 { return min(max(windowMS, 0), math.MaxInt64/(2*memoryWindows)) }
