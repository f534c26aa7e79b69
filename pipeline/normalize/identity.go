package normalize

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// The forms of ids are a stored format: if one changes, a redelivery across
// the upgrade is not recognised, and an edit misses its target.

var escapeKey = strings.NewReplacer("%", "%25", ":", "%3A")

// key joins the parts that are not empty with colons.
func key(parts ...string) string {
	for i, part := range parts {
		parts[i] = escapeKey.Replace(part)
	}
	return join(":", parts...)
}

// hash returns 128 bits of SHA-256, so that no sender can choose a collision.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// thread returns nil for no thread.
func thread(name string) *string {
	if name == "" {
		return nil
	}
	return &name
}

// editOf returns the edit that gives a message its present content. The id
// covers the content because platforms time edits only to the second.
func editOf(message event.Event, when string) event.Event {
	message.Kind, message.Target = event.KindEdit, message.ID
	message.ID += ":" + key("edit", when, hash(content(message))[:8])
	return message
}

// editOfComment is editOf for a comment on an issue. Its event has only the start of its
// text, so the id covers the whole of that.
func editOfComment(comment event.Event, when, text string) event.Event {
	return editOf(comment, hash(when + text)[:8])
}

// content returns what an edit can change.
func content(e event.Event) string {
	parts := []string{e.Text}
	for _, m := range e.Media {
		path, _, _ := strings.Cut(m.URI, "?") // a signed link is renewed without an edit
		parts = append(parts, path)
	}
	return strings.Join(parts, "\x00")
}

// deleteOf returns the delete of a message, of which it repeats no content.
func deleteOf(message event.Event) event.Event {
	message.Sender.ID = cmp.Or(message.Sender.ID, event.UnknownSender)
	return event.Event{
		ID: message.ID + ":delete", Kind: event.KindDelete, Target: message.ID, Text: "[deleted]",
		Conversation: message.Conversation, Thread: message.Thread, Sender: message.Sender, Direct: message.Direct,
	}
}

// deletesOf returns a delete in a chat for each of the platform's ids in a list.
func deletesOf(chat event.Event, ids gjson.Result, eventID func(string) string) ([]event.Event, error) {
	if ids.Get("#").Int() > eventjson.MaxEvents {
		return nil, errTooMany
	}
	// Each delete repeats the chat's id, which no platform makes this long.
	if len(chat.Conversation) > maxKey {
		return nil, fmt.Errorf("names a chat of over %d bytes", maxKey)
	}
	var deletes []event.Event
	for _, id := range ids.Array() {
		if id := scalarOf(id); id != "" {
			chat.ID = eventID(id)
			deletes = append(deletes, deleteOf(chat))
		}
	}
	if len(deletes) == 0 {
		return nil, errors.New("names no message")
	}
	return deletes, nil
}
