package table

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// A notedHeader is a segment's header with a note after it. The [Log] reads past the
// note, so a caller can have a few bytes stored without the cost of another record.
type notedHeader struct {
	segment
	note []byte
}

func (h *notedHeader) Fields(c *record.Coder) {
	h.segment.Fields(c)
	record.Bytes(c, &h.note)
}

// IsSegment reports whether key is where a [Log] stores a segment.
func IsSegment(key string) bool { return strings.HasPrefix(key, Prefix) }

// WithNote returns a copy of a stored segment that has note in place of any other.
func WithNote(c *record.Coder, segment, note []byte) ([]byte, error) {
	var h notedHeader
	rows, err := c.Next(segment, &h)
	if err != nil {
		return nil, err
	}
	h.note = note
	return append(c.Append(make([]byte, 0, len(segment)+len(note)+8), &h), rows...), nil
}

// Note returns the note of a stored segment, or nil if it has none.
func Note(c *record.Coder, segment []byte) ([]byte, error) {
	var h notedHeader
	_, err := c.Next(segment, &h)
	return h.note, err
}
