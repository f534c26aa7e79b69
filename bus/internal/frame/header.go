package frame

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// headerKeys has first the keys that every header has.
var headerKeys = [...]string{
	"serial", "kind", "sender", "destination", "reply_serial", "expected_responder",
	"path", "interface", "member", "error_name", "confidential", "sensitive", "stream_reply",
}

// header reads keys one by one, because a JSON library would match them in any
// letter case and allow them twice, and a host does neither.
func (c *cursor) header(h *Header) error {
	c.peek()
	origin := c.at
	var values [len(headerKeys)]struct{ start, end int } // from origin
	err := c.object(func(key []byte) error {
		c.peek()
		start := c.at
		if err := c.value(2); err != nil {
			return err
		}
		key = unquote(key)
		for i, known := range &headerKeys {
			if known != string(key) {
				continue
			}
			if values[i].end != 0 {
				return fmt.Errorf("the header's %s is repeated", known)
			}
			values[i].start, values[i].end = start-origin, c.at-origin
			break
		}
		return nil
	})
	if err != nil {
		return err
	}
	if values[0].end == 0 {
		return errors.New("the header has no serial")
	}
	text := string(c.data[origin:c.at]) // one copy for all the names
	for i, v := range &values {
		if v.end != 0 && !h.set(headerKeys[i], text[v.start:v.end]) {
			return fmt.Errorf("the header's %s is invalid", headerKeys[i])
		}
	}
	return h.Check()
}

func (h *Header) set(key, value string) bool {
	null := value[0] == 'n'
	number := func(to *uint64) bool {
		n, err := strconv.ParseUint(value, 10, 64)
		*to = n
		return err == nil
	}
	name := func(to *string) bool {
		switch {
		case value[0] != '"':
		case strings.IndexByte(value, '\\') < 0:
			*to = value[1 : len(value)-1]
		default:
			*to = string(unquote([]byte(value)))
		}
		return null || *to != ""
	}
	flag := func(to *bool) bool {
		*to = value[0] == 't'
		return *to || value[0] == 'f'
	}
	switch key {
	case "kind":
		return name((*string)(&h.Kind))
	case "serial":
		return number(&h.Serial)
	case "reply_serial":
		return null || number(&h.ReplySerial)
	case "sender":
		return name(&h.Sender)
	case "expected_responder":
		return name(&h.ExpectedResponder)
	case "destination":
		return name(&h.Destination)
	case "path":
		return name(&h.Path)
	case "interface":
		return name(&h.Interface)
	case "member":
		return name(&h.Member)
	case "error_name":
		return name(&h.ErrorName) || value[0] == '"'
	case "confidential":
		return flag(&h.Confidential)
	case "sensitive":
		return flag(&h.Sensitive)
	default:
		return flag(&h.StreamReply)
	}
}
