package compat

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The story of the format 1 store. It runs on synctest's clock, which always
// starts at the same moment, and has a part for each Drain.

const (
	partTime  = 2 * time.Second
	storyTime = 2*partTime + 100*time.Millisecond
)

// A role is an event with what must be true of it, as "place or disposition,
// and then reason or rule". If that is empty, only the recorded files say.
type role struct {
	event.Event
	stored, finally string
}

type trait = func(*event.Event)

// cast returns an event that has a conversation and a sender of its own.
func cast(id, stored, finally string, traits ...trait) role {
	e := event.Event{
		ID: id, Source: "chat", Conversation: id, Sender: event.Sender{ID: id}, Kind: event.KindMention,
		Text: "about " + id, ReceivedAtMS: 946684800000,
	}
	for _, apply := range traits {
		apply(&e)
	}
	return role{e, stored, finally}
}

// with puts an event in the conversation of another, from the same sender.
func with(id string) trait { return func(e *event.Event) { e.Conversation, e.Sender.ID = id, id } }

func from(source, text string) trait {
	return func(e *event.Event) { e.Source, e.Kind, e.Text = source, event.KindNotification, text }
}

func edits(target string) trait {
	return func(e *event.Event) { with(target)(e); e.Kind, e.Target = event.KindEdit, target }
}

func unaddressed(e *event.Event) { e.Kind = event.KindMessage }
func addressed(e *event.Event)   { e.Addressed = true }
func byBot(e *event.Event)       { e.Sender.Bot = true }
func byAgent(e *event.Event) {
	e.Sender, e.Kind = event.Sender{ID: "agent", Self: true}, event.KindMessage
}
func inAlbum(e *event.Event)  { with("album")(e); e.Group = "g" }
func inThread(e *event.Event) { e.Thread = new("t") }

func everyField(e *event.Event) {
	inThread(e)
	e.Sender.Display, e.Addressed, e.Direct, e.Target, e.Text = "Ü", true, true, "earlier", "<b>&é 😀\x00"
	e.Media = []event.Media{{Kind: "image", URI: "file:a.png", MIME: "image/png"}}
	e.Raw = json.RawMessage(`{"n":12345678901234567890123,"f":1.50}`)
	e.RawRef = &event.PayloadRef{URI: "blob:1", ContentType: "application/json", Size: new(uint64(7))}
}

const (
	delivered = "delivered turn"
	digested  = "digest turn"
)

// opening is ingested first. Its filler makes a full block of outcomes and an open one.
func opening() (roles []role) {
	for i := range 300 {
		roles = append(roles, cast(fmt.Sprint("filler", i), "dropped self_echo", "dropped self_echo", with("filler"), byAgent))
	}
	return append(roles,
		flying,
		cast("done", delivered, delivered),
		cast("rejected", "dead host_rejected", "delivered redriven"),
		cast("retrying", "lane retry_requested", delivered, everyField),
		cast("quiet", "cadence quiet_hours", delivered, from("alarm", "the door is open")),
		cast("ticking", "cadence scheduled_cadence", delivered, from("feed", "a new article")),
		cast("paced", delivered, delivered, from("paced", "one thing")),
		cast("over-budget", "cadence over_budget", delivered, from("paced", "another matter entirely")),
		cast("noise", "digest noise", digested, from("noise", "a heartbeat")),
		cast("habit", "cadence scheduled_cadence", delivered, from("habit", "the disk is at 81%")),
		cast("aside", "context unaddressed", "context unaddressed", with("room"), unaddressed),
		cast("early-edit", "context unaddressed", "context unaddressed", edits("late")),
		cast("token1", delivered, delivered, with("talker")),
		cast("token2", delivered, delivered, with("talker")),
		cast("token3", delivered, delivered, with("talker")),
		cast("bot", delivered, delivered, byBot),
		cast("partner", delivered, delivered),
	)
}

// flying is with the host at the kill, and back on its lane afterwards.
var flying = cast("flying", "lane ingested", delivered, inThread)

// middle is left waiting for the host.
var middle = []role{
	cast("ready", "lane ingested", delivered, with("flying")),
	cast("unsure", "classify ingested", delivered, from("unsure", "this may matter")),
	cast("answer", "dropped self_echo", "dropped self_echo", with("partner"), byAgent),
}

// ending has passed the gate, and no more.
var ending = []role{
	cast("buffered", "buffer edited", "delivered edited"),
	cast("edit", "buffer absorbed", "delivered absorbed", edits("buffered")),
	cast("successor", "buffer ingested", "delivered edited", edits("done"), addressed),
	cast("photo1", "buffer ingested", "delivered album", inAlbum, unaddressed),
	cast("photo2", "buffer ingested", "delivered album", inAlbum),
}

var lastWord = cast("stored", "ingress ingested", delivered)

// sequel comes after the store is opened. Each would end otherwise, or in
// another turn, if some state had not been read.
var sequel = []role{
	cast("room", "", delivered),
	cast("late", "", "delivered edited"),
	cast("second-edit", "", "delivered absorbed", edits("done"), addressed),
	cast("token4", "", "digest rate_limited", with("talker")),
	cast("bot-again", "", "dropped bot_turns", with("bot"), byBot),
	cast("habit-again", "", "delivered repeats", from("habit", "the disk is at 82%")),
	cast("follow-up", "", "delivered follow_up", with("partner"), unaddressed),
	cast("silenced", "", "digest silenced"),
}

var silence = event.Silence{Conversation: "silenced", UntilMS: 946688400000, Comment: "an hour"}
