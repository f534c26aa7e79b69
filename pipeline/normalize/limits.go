package normalize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

const (
	maxKey   = 512  // bytes in an id, a conversation or a thread
	maxLabel = 256  // bytes in a display name or a media type
	headSize = 2048 // bytes that are kept of a payload that is too large
	// sharedRaw bounds the copies of one payload, as in a bulk delete, so that a
	// small request cannot become gigabytes of events.
	sharedRaw = 8 << 20
)

// finish completes events, removes their secrets, and brings each within the pipeline's limits.
func (r *Request) finish(events []event.Event, secret func(redact.Member) bool) error {
	room := len(r.Body) + sharedRaw
	var payload, stripped, note []byte
	for i := range events {
		e := &events[i]
		// The events of a bulk delete share one payload, which is searched once.
		if !bytes.Equal(e.Raw, payload) {
			payload, stripped, note = e.Raw, redact.JSON(e.Raw, secret), nil
		}
		e.Raw = stripped
		maskURLPasswords(e)
		e.Source = r.Source
		e.ReceivedAtMS = uint64(max(r.NowMS, 0))
		e.Conversation = cmp.Or(e.Conversation, r.Source)
		e.Sender.ID = cmp.Or(e.Sender.ID, r.Source)
		repair(e)
		room -= len(e.Raw)
		if room >= 0 && check(e) == nil {
			e.Raw = bytes.Clone(e.Raw)
			continue
		}
		if note == nil {
			note = noteOf(e.Raw)
		}
		e.Raw = bytes.Clone(note)
		if err := shorten(e); err != nil {
			return fmt.Errorf("body: event %d: %w", i, err)
		}
	}
	return nil
}

func check(e *event.Event) error {
	_, err := eventjson.Check(e)
	return err
}

// repair makes every string UTF-8, and hashes the keys that cannot be used as
// they are. A target is hashed like the id that it names.
func repair(e *event.Event) {
	for _, key := range []*string{&e.ID, &e.Conversation, e.Thread, &e.Sender.ID, &e.Target, &e.Group, &e.Dedupe.Key, &e.Dedupe.SpareID} {
		if key != nil {
			*key = usableKey(*key)
		}
	}
	if e.Alert != nil {
		e.Alert.Key = usableKey(e.Alert.Key)
	}
	e.Text = validUTF8(e.Text)
	e.Sender.Display = clip(validUTF8(e.Sender.Display), maxLabel)
	for i, m := range e.Media {
		e.Media[i] = event.Media{Kind: clip(validUTF8(m.Kind), maxLabel), URI: validUTF8(m.URI), MIME: clip(validUTF8(m.MIME), maxLabel)}
	}
}

func usableKey(key string) string {
	if len(key) > maxKey || !utf8.ValidString(key) {
		return "~" + hash(key)
	}
	return key
}

// noteOf returns what stands in Raw for a payload that an event cannot hold.
func noteOf(payload []byte) []byte {
	// The head is a string, in which nothing could find a credential later.
	head := redact.JSON(payload, anyCredential)
	note, _ := json.Marshal(struct { // These types cannot fail.
		Cut  bool   `json:"cut"`
		Size int    `json:"size"`
		Head string `json:"head"`
	}{true, len(payload), validUTF8(string(head[:min(len(head), headSize)]))})
	return note
}

// shorten halves an event's text or its media, whichever is larger, until it fits.
func shorten(e *event.Event) (err error) {
	for err = check(e); err != nil; err = check(e) {
		switch {
		case mediaSize(e.Media) > len(e.Text):
			e.Media = e.Media[:len(e.Media)/2]
		case len(e.Text) > maxLabel:
			e.Text = clip(e.Text, len(e.Text)/2)
		default:
			return err
		}
	}
	return nil
}

func mediaSize(media []event.Media) (size int) {
	for _, m := range media {
		size += len(`{"kind":"","uri":""}`) + len(m.Kind) + len(m.URI) + len(m.MIME)
	}
	return size
}

func validUTF8(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
