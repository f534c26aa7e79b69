package eventjson

import (
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// DecodeEvent decodes one event, which then passes [Check] and shares no memory
// with data. The error is an [*Error].
func DecodeEvent(data []byte) (event.Event, error) {
	var e event.Event
	s := scanner{data: data}
	if err := s.event(&e); err != nil {
		return event.Event{}, err
	}
	if err := s.end(); err != nil {
		return event.Event{}, err
	}
	return e, nil
}

// DecodeIngest decodes the argument of Ingest, {"events": [...]}, each event as
// [DecodeEvent] does. One bad event fails them all.
func DecodeIngest(argument []byte) ([]event.Event, error) {
	var events []event.Event
	s := scanner{data: argument}
	err := s.fields([]string{"events"}, func(key []byte) error {
		if string(key) != "events" {
			return errUnknownField
		}
		events = make([]event.Event, 0, min(1+len(argument)/256, 128)) // a short event has about 256 bytes
		return s.array(func(i int) error {
			if i == MaxEvents {
				return because("holds more than the limit of " + strconv.Itoa(MaxEvents) + " events")
			}
			events = append(events, event.Event{})
			if err := s.event(&events[i]); err != nil {
				return withinElement(i, err)
			}
			return nil
		})
	})
	if err == nil {
		err = s.end()
	}
	if err != nil {
		return nil, err
	}
	return events, nil
}

func (s *scanner) event(e *event.Event) error {
	required := []string{"event_id", "source", "conversation_key", "sender", "kind", "received_at_ms"}
	err := s.fields(required, func(key []byte) error {
		switch string(key) {
		case "event_id":
			return s.string(&e.ID)
		case "source":
			return s.string(&e.Source)
		case "conversation_key":
			return s.string(&e.Conversation)
		case "thread_key":
			if e.Thread = nil; s.word("null") {
				return nil
			}
			e.Thread = new(string)
			return s.string(e.Thread)
		case "sender":
			return s.sender(&e.Sender)
		case "kind":
			return enum(s, &e.Kind, kinds, whyKind)
		case "addressed_to_agent":
			return s.bool(&e.Addressed)
		case "is_direct":
			return s.bool(&e.Direct)
		case "text":
			return s.string(&e.Text)
		case "media":
			return s.media(e)
		case "target_event_id":
			return s.optionalString(&e.Target)
		case "group_key":
			return s.optionalString(&e.Group)
		case "received_at_ms":
			return s.uint64(&e.ReceivedAtMS)
		case "raw":
			return s.raw(e)
		case "raw_ref":
			return s.rawRef(e)
		}
		return errUnknownField
	})
	if err == nil {
		_, err = checkFields(e, len(e.Raw))
	}
	return err
}

func (s *scanner) sender(into *event.Sender) error {
	*into = event.Sender{}
	return s.fields([]string{"id"}, func(key []byte) error {
		switch string(key) {
		case "id":
			return s.string(&into.ID)
		case "display":
			return s.optionalString(&into.Display)
		case "is_self":
			return s.bool(&into.Self)
		case "is_bot":
			return s.bool(&into.Bot)
		}
		return errUnknownField
	})
}

func (s *scanner) media(e *event.Event) error {
	e.Media = nil
	return s.array(func(i int) error {
		var m event.Media
		err := s.fields([]string{"kind", "uri"}, func(key []byte) error {
			switch string(key) {
			case "kind":
				return s.string(&m.Kind)
			case "uri":
				return s.string(&m.URI)
			case "mime":
				return s.optionalString(&m.MIME)
			}
			return errUnknownField
		})
		if err != nil {
			return withinElement(i, err)
		}
		e.Media = append(e.Media, m)
		return nil
	})
}

func (s *scanner) raw(e *event.Event) error {
	if e.Raw = nil; s.word("null") {
		return nil
	}
	start, spaces := s.pos, s.spaces
	if err := s.skip(MaxDepth); err != nil {
		return err
	}
	size := s.pos - start - (s.spaces - spaces)
	e.Raw = appendCompact(make([]byte, 0, size), s.data[start:s.pos], size)
	return nil
}

func (s *scanner) rawRef(e *event.Event) error {
	if e.RawRef = nil; s.word("null") {
		return nil
	}
	e.RawRef = new(event.PayloadRef)
	return s.fields([]string{"uri"}, func(key []byte) error {
		switch string(key) {
		case "uri":
			return s.string(&e.RawRef.URI)
		case "content_type":
			return s.optionalString(&e.RawRef.ContentType)
		case "size":
			return s.optionalUint64(&e.RawRef.Size)
		}
		return errUnknownField
	})
}
