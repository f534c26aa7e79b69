package eventjson

import (
	"slices"
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// What is written before each value of an event. [Check] counts the same text.
const (
	keyEventID      = `{"event_id":`
	keySource       = `,"source":`
	keyConversation = `,"conversation_key":`
	keyThread       = `,"thread_key":`
	keySender       = `,"sender":{"id":`
	keyDisplay      = `,"display":`
	keySelf         = `,"is_self":`
	keyBot          = `,"is_bot":`
	keyKind         = `},"kind":`
	keyAddressed    = `,"addressed_to_agent":`
	keyDirect       = `,"is_direct":`
	keyText         = `,"text":`
	keyMedia        = `,"media":`
	keyMediaKind    = `{"kind":`
	keyURI          = `,"uri":`
	keyMIME         = `,"mime":`
	keyTarget       = `,"target_event_id":`
	keyGroup        = `,"group_key":`
	keyReceived     = `,"received_at_ms":`
	keyRaw          = `,"raw":`
	keyRawRef       = `,"raw_ref":{"uri":`
	keyContentType  = `,"content_type":`
	keySize         = `,"size":`
)

// AppendEvent appends e as one line of JSON, of the size that [Check] returns.
//
// The host can parse it even if e fails Check: invalid UTF-8 then becomes
// U+FFFD, and an invalid raw is left out.
func AppendEvent(dst []byte, e *event.Event) []byte {
	dst = appendString(dst, keyEventID, e.ID)
	dst = appendString(dst, keySource, e.Source)
	dst = appendString(dst, keyConversation, e.Conversation)
	if e.Thread != nil {
		dst = appendString(dst, keyThread, *e.Thread)
	}
	dst = appendString(dst, keySender, e.Sender.ID)
	dst = appendOptional(dst, keyDisplay, e.Sender.Display)
	dst = appendFlag(dst, keySelf, e.Sender.Self)
	dst = appendFlag(dst, keyBot, e.Sender.Bot)
	dst = appendString(dst, keyKind, string(e.Kind))
	dst = appendFlag(dst, keyAddressed, e.Addressed)
	dst = appendFlag(dst, keyDirect, e.Direct)
	dst = appendOptional(dst, keyText, e.Text)
	if len(e.Media) > 0 {
		dst = appendArray(dst, keyMedia, e.Media, appendMedia)
	}
	dst = appendOptional(dst, keyTarget, e.Target)
	dst = appendOptional(dst, keyGroup, e.Group)
	dst = appendNumber(dst, keyReceived, e.ReceivedAtMS)
	if !unset(e.Raw) {
		if size, err := CheckRaw(e.Raw); err == nil {
			dst = appendCompact(append(dst, keyRaw...), e.Raw, size)
		}
	}
	if ref := e.RawRef; ref != nil {
		dst = appendString(dst, keyRawRef, ref.URI)
		dst = appendOptional(dst, keyContentType, ref.ContentType)
		if ref.Size != nil {
			dst = appendNumber(dst, keySize, *ref.Size)
		}
		dst = append(dst, '}')
	}
	return append(dst, '}')
}

// AppendTurn appends t as one line of JSON, with its events as [AppendEvent]
// writes them.
func AppendTurn(dst []byte, t *event.Turn) []byte {
	dst = appendString(dst, `{"turn_id":`, t.ID)
	dst = appendString(dst, `,"lane":`, string(t.Lane))
	dst = appendString(dst, keyConversation, t.Conversation)
	dst = appendOptional(dst, keyThread, t.Thread)
	dst = appendArray(dst, `,"events":`, t.Events, AppendEvent)
	if len(t.Context) > 0 {
		dst = appendArray(dst, `,"context":`, t.Context, AppendEvent)
	}
	if len(t.PlatformAcks) > 0 {
		dst = appendArray(dst, `,"platform_acks":`, t.PlatformAcks, appendRef)
	}
	return append(appendNumber(dst, `,"attempt":`, uint64(t.Attempt)), '}')
}

// AppendResults appends the reply to Ingest.
func AppendResults(dst []byte, results []event.IngestResult) []byte {
	dst = slices.Grow(dst, 128*len(results)) // a usual result needs no more
	return append(appendArray(dst, `{"results":`, results, appendResult), '}')
}

func appendResult(dst []byte, r *event.IngestResult) []byte {
	dst = appendRef(append(dst, `{"event":`...), &r.Event)
	dst = appendString(dst, `,"disposition":`, string(r.Disposition))
	dst = appendOptional(dst, `,"reason":`, string(r.Reason))
	return append(appendFlag(dst, `,"ack_platform":`, r.AckPlatform), '}')
}

func appendMedia(dst []byte, m *event.Media) []byte {
	dst = appendString(dst, keyMediaKind, m.Kind)
	dst = appendString(dst, keyURI, m.URI)
	return append(appendOptional(dst, keyMIME, m.MIME), '}')
}

func appendRef(dst []byte, r *event.Ref) []byte {
	dst = appendString(dst, `{"source":`, r.Source)
	return append(appendString(dst, `,"event_id":`, r.ID), '}')
}

func appendArray[T any](dst []byte, key string, items []T, appendItem func([]byte, *T) []byte) []byte {
	dst = append(append(dst, key...), '[')
	for i := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, &items[i])
	}
	return append(dst, ']')
}

func appendOptional(dst []byte, key, s string) []byte {
	if s == "" {
		return dst
	}
	return appendString(dst, key, s)
}

func appendFlag(dst []byte, key string, b bool) []byte {
	return strconv.AppendBool(append(dst, key...), b)
}

func appendNumber(dst []byte, key string, n uint64) []byte {
	return strconv.AppendUint(append(dst, key...), n, 10)
}
