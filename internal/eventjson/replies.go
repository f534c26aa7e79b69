package eventjson

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

var (
	statuses = []event.Status{event.StatusAccepted, event.StatusRetry, event.StatusRejected}
	classes  = []event.Class{event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent}
)

// DecodeAnswer decodes the host's reply to Deliver. The error is an [*Error].
func DecodeAnswer(reply []byte) (event.Answer, error) {
	// The status may come last, and decides which other field is a known one.
	var a event.Answer
	err := decodeField(reply, "status", true, func(s *scanner) error {
		return enum(s, &a.Status, statuses, "must be one of accepted, retry, rejected")
	})
	switch {
	case err != nil:
	case a.Status == event.StatusRetry:
		err = decodeField(reply, "after_ms", false, func(s *scanner) error { return s.optionalUint64(&a.AfterMS) })
	case a.Status == event.StatusRejected:
		err = decodeField(reply, "detail", true, func(s *scanner) error { return s.string(&a.Detail) })
	}
	if err != nil {
		return event.Answer{}, err
	}
	return a, nil
}

// DecodeClass decodes the host's reply to ClassifySalience. The error is an [*Error].
func DecodeClass(reply []byte) (event.Class, error) {
	var class event.Class
	err := decodeField(reply, "class", true, func(s *scanner) error {
		return enum(s, &class, classes, "must be one of noise, fyi, actionable, urgent")
	})
	if err != nil {
		return "", err
	}
	return class, nil
}

// decodeField decodes one field of the object in data, and ignores the rest.
func decodeField(data []byte, name string, required bool, decode func(*scanner) error) error {
	var names []string
	if required {
		names = []string{name}
	}
	s := scanner{data: data}
	err := s.fields(names, func(key []byte) error {
		if string(key) != name {
			return errUnknownField
		}
		return decode(&s)
	})
	if err != nil {
		return err
	}
	return s.end()
}
