// Package traffic invents the events that every system is given.
//
// An event follows from its number alone. So no run holds its input in memory,
// where it would count as the system's and would slow the collector's pace.
package traffic

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// EventBytes is the size of a webhook's event as JSON.
	EventBytes = 300
	// Conversations is how many the events are usually spread over.
	Conversations = 1000
	// WebhookSource is the source of every event but a direct message.
	WebhookSource = "webhook:shop"
)

// vocabulary has one of the shipped keywords, which about one text in eight gets.
var vocabulary = strings.Fields(`
	order invoice parcel refund basket coupon review account address payment
	courier depot shelf pallet label receipt voucher supplier customer return
	blue green amber heavy spare early weekly foreign fragile partial
	packed shipped weighed printed scanned merged moved booked signed queued
	north harbour station market office garden bridge airport village counter
	kettle lantern blanket bicycle camera pencil jacket teapot ladder mirror
	before after beside failed`)

// Webhook returns event number n: a notification, so that habituation reads it,
// with a random id and random words, in one of so many conversations.
func Webhook(n, conversations int) event.Event {
	var random rand.PCG
	random.Seed(scramble(uint64(n)), 1)
	e := envelope(n, strconv.FormatUint(random.Uint64()%uint64(conversations), 10))
	size := textBytes - len(e.Conversation) - len(e.Sender.ID)
	text := make([]byte, 0, EventBytes)
	for len(text) < size {
		text = append(append(text, vocabulary[random.Uint64()%uint64(len(vocabulary))]...), ' ')
	}
	e.Text = string(text[:size])
	return e
}

// Direct returns event number n as a person's message, in a conversation of its own.
func Direct(n int) event.Event {
	e := envelope(n, "person-"+strconv.Itoa(n))
	e.Source, e.Kind, e.Direct, e.Addressed = "channel:chat", event.KindMessage, true, true
	e.Text = "Could you look at my last order?"
	return e
}

func envelope(n int, conversation string) event.Event {
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], scramble(uint64(n)))
	return event.Event{
		ID: hex.EncodeToString(id[:]), Source: WebhookSource, Conversation: conversation,
		Sender: event.Sender{ID: conversation}, Kind: event.KindNotification,
		ReceivedAtMS: uint64(time.Now().UnixMilli()),
	}
}

// textBytes is what an event has left for its conversation, sender and text.
var textBytes = func() int {
	e := envelope(0, "")
	e.Text = "."
	data, _ := json.Marshal(e) // an event without raw JSON always encodes
	return EventBytes - len(data) + len(e.Text)
}()

// Number returns the number of the event with an id, or -1 if it is malformed.
func Number(id string) int {
	x, err := strconv.ParseUint(id, 16, 64)
	if err != nil {
		return -1
	}
	x = (x ^ x>>32) * 0x319642b2d24d8ec3
	return int((x ^ x>>32) * 0x96de1b173f119089)
}

// scramble spreads numbers over all 64 bits. Number undoes it, with the inverses
// of these two factors.
func scramble(x uint64) uint64 {
	x *= 0xbf58476d1ce4e5b9
	x = (x ^ x>>32) * 0x94d049bb133111eb
	return x ^ x>>32
}
