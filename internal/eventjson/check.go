package eventjson

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var kinds = []event.Kind{
	event.KindMessage, event.KindReply, event.KindMention, event.KindReaction,
	event.KindEdit, event.KindDelete, event.KindTrigger, event.KindNotification,
}

// Check reports whether e can be sent to the host, and returns the length of
// what [AppendEvent] would write for it. The error is an [*Error].
//
// An empty or over-long id is no error here: the pipeline drops that one event
// as an invalid envelope, and takes its neighbours.
func Check(e *event.Event) (size int, err error) {
	if !slices.Contains(kinds, e.Kind) {
		return 0, &Error{Path: "kind", Why: whyKind}
	}
	var rawSize int
	if !unset(e.Raw) {
		if rawSize, err = CheckRaw(e.Raw); err != nil {
			return 0, Within("raw", err)
		}
	}
	return checkFields(e, rawSize)
}

// checkFields checks the text and size of e, whose raw has been checked already.
func checkFields(e *event.Event, rawSize int) (int, error) {
	var z sizer
	z.text(keyEventID, "event_id", e.ID)
	z.text(keySource, "source", e.Source)
	z.text(keyConversation, "conversation_key", e.Conversation)
	if e.Thread != nil {
		z.text(keyThread, "thread_key", *e.Thread)
	}
	z.text(keySender, "sender.id", e.Sender.ID)
	z.optional(keyDisplay, "sender.display", e.Sender.Display)
	z.flag(keySelf, e.Sender.Self)
	z.flag(keyBot, e.Sender.Bot)
	z.text(keyKind, "kind", string(e.Kind))
	z.flag(keyAddressed, e.Addressed)
	z.flag(keyDirect, e.Direct)
	z.optional(keyText, "text", e.Text)
	z.optional(keyTarget, "target_event_id", e.Target)
	z.optional(keyGroup, "group_key", e.Group)
	z.number(keyReceived, e.ReceivedAtMS)
	if rawSize > 0 {
		z.size += len(keyRaw) + rawSize
	}
	if ref := e.RawRef; ref != nil {
		z.text(keyRawRef, "raw_ref.uri", ref.URI)
		z.optional(keyContentType, "raw_ref.content_type", ref.ContentType)
		if ref.Size != nil {
			z.number(keySize, *ref.Size)
		}
		z.size += len("}")
	}
	z.size += len("}")
	if z.err != nil {
		return 0, z.err
	}

	if len(e.Media) > 0 {
		z.size += len(keyMedia) + len("[")
	}
	for i, m := range e.Media {
		z.text(keyMediaKind, "kind", m.Kind)
		z.text(keyURI, "uri", m.URI)
		z.optional(keyMIME, "mime", m.MIME)
		z.size += len("},") // or "}]"
		if z.err != nil {
			return 0, Within("media", withinElement(i, z.err))
		}
	}
	if z.size > MaxEventBytes {
		return 0, because(fmt.Sprintf("the event is %d bytes as JSON, over the limit of %d KiB", z.size, MaxEventBytes>>10))
	}
	return z.size, nil
}

// A sizer adds up fields as they would be encoded, and keeps the first error.
type sizer struct {
	size int
	err  error
}

func (z *sizer) text(key, path, s string) {
	size, valid := measure(s)
	z.size += len(key) + size
	if !valid && z.err == nil {
		z.err = &Error{Path: path, Why: whyUTF8}
	}
}

func (z *sizer) optional(key, path, s string) {
	if s != "" {
		z.text(key, path, s)
	}
}

func (z *sizer) flag(key string, b bool) {
	z.size += len(key) + len(strconv.FormatBool(b))
}

func (z *sizer) number(key string, n uint64) {
	z.size += len(key) + 1
	for ; n >= 10; n /= 10 {
		z.size++
	}
}
