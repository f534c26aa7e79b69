package normalize

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// itemCopyWindow is how long a second delivery of one mail or message is known.
const itemCopyWindow = 7 * 24 * time.Hour

// Unwrap reads a trigger that OpenHuman has wrapped in an event, with the
// platform's data in raw.payload. It returns any other event unchanged. A pipeline
// calls it for each event that it is given, and a second call changes nothing.
//
// Any such trigger loses its credentials, and one from Composio is read as the
// format "composio" would read it. The event's source and id, and the rest of its
// raw, stay as they are, because OpenHuman finds and rebuilds a trigger by them.
func Unwrap(e event.Event, mapping []config.Mapping) event.Event {
	family, _, _ := strings.Cut(e.Source, ":")
	if family != "composio" && family != "webhook" || gjson.GetBytes(e.Raw, "kind").Str != family {
		return e
	}
	return unwrapTrigger(e, family, mapping)
}

// unwrapTrigger stands apart from Unwrap, so that only a wrapped event escapes to the heap.
func unwrapTrigger(e event.Event, family string, mapping []config.Mapping) event.Event {
	// An invalid event is left for the pipeline to refuse, as its sender wrote it.
	if !gjson.GetBytes(e.Raw, "payload").Exists() || check(&e) != nil {
		return e
	}
	// OpenHuman's text is the start of the payload's JSON, credentials and all.
	if withoutAny := redact.JSON(e.Raw, anyCredential); !bytes.Equal(withoutAny, e.Raw) {
		e.Text, _ = redact.Message(e.Text, e.Raw)
		e.Text = redact.Text(e.Text)
		e.Raw = redact.JSON(e.Raw, freeFormCredential)
	}
	if withoutAny := redact.WrappedBody(e.Raw, anyCredential); !bytes.Equal(withoutAny, e.Raw) {
		e.Text = withPayload(e.Text, gjson.GetBytes(withoutAny, "payload").Raw)
		e.Raw = redact.WrappedBody(e.Raw, freeFormCredential)
	}
	if family == "composio" {
		r := Request{Source: e.Source, Mapping: mapping}
		// Reading can lengthen the text, which must not cost the event its place.
		if read := r.unwrapComposio(e); check(&read) == nil {
			e = read
		}
	}
	maskURLPasswords(&e)
	return e
}

// withPayload puts as much of a payload in the place of the one that a text ends in,
// whose credentials may be too deeply escaped to be found there.
func withPayload(text, payload string) string {
	label, old, found := strings.Cut(text, `{"raw":`)
	if !found {
		return redact.Text(text)
	}
	// A mask may be longer than what it hides, which must not push out the end of a short payload.
	room := max(len(`{"raw":`)+len(old), maxSummary)
	return label + strings.ToValidUTF8(payload[:min(len(payload), room)], "")
}

func (r *Request) unwrapComposio(e event.Event) event.Event {
	wrapper := gjson.ParseBytes(e.Raw)
	slug, data := scalar(wrapper, "trigger"), wrapper.Get("payload")
	toolkit := cmp.Or(scalar(wrapper, "toolkit"), strings.TrimPrefix(e.Source, "composio:"))
	read := r.trigger(event.Event{ID: e.ID}, toolkit, slug, data)
	// The item's own id cannot be the event's, but it still tells a second delivery.
	if read.ID != e.ID {
		e.Dedupe = event.Dedupe{Key: read.ID, WindowMS: itemCopyWindow.Milliseconds()}
	}
	repair(&read)

	// An edit could not find its target, which has a delivery's id, so it stays a trigger.
	if read.Kind != event.KindEdit && read.Kind != event.KindTrigger {
		e.Kind = read.Kind
		e.Target = read.Target
	}
	e.Conversation = cmp.Or(read.Conversation, e.Conversation)
	e.Thread = cmp.Or(read.Thread, e.Thread)
	e.Sender.ID = cmp.Or(read.Sender.ID, e.Sender.ID)
	e.Sender.Display = cmp.Or(read.Sender.Display, e.Sender.Display)
	e.Sender.Self = e.Sender.Self || read.Sender.Self
	e.Sender.Bot = e.Sender.Bot || read.Sender.Bot
	e.Direct = e.Direct || read.Direct
	e.Addressed = e.Addressed || read.Addressed
	if read.Media != nil {
		e.Media = read.Media
	}
	// A summary of unknown data is better than its JSON, but no better than a caller's own words.
	if read.Text != summarize(slug, data) || e.Text == "" || strings.Contains(e.Text, `{"`) {
		e.Text = read.Text
	}
	return e
}
