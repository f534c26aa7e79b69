package turns

import (
	"crypto/sha256"
	"encoding/base32"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// MaxIDBytes bounds a turn's id. A longer one is replaced by its hash.
const MaxIDBytes = 512

// ID returns the id under which a turn is delivered, or "" if its first
// event cannot be read. Most ids follow from the first event and are not stored.
// Any other is kept in [work.Extra].TurnID.
func (s *Builder) ID(b *work.Batch) string {
	if id := b.Peek().TurnID; id != "" {
		return id
	}
	if first := s.Event(s.Set.First(b)); first != nil {
		return turnID(b.Lane.Name(), first)
	}
	return ""
}

// Rename gives a turn an id that the host has not seen. The turn must have
// just been moved, since the id is made unique by its Order.
func (s *Builder) Rename(b *work.Batch, first *event.Event) {
	b.Extra().TurnID = boundID(turnID(b.Lane.Name(), first) + "/r" + strconv.FormatUint(b.Order, 10))
	s.ExtraBytes += b.ExtraBytes()
}

var idEscaper = strings.NewReplacer("%", "%25", "/", "%2F", "\x00", "%00")

func turnID(lane event.Lane, first *event.Event) string {
	part := idEscaper.Replace
	return boundID("turn/" + string(lane) + "/" + part(first.Conversation) + "/" + part(threadOf(first)) + "/" +
		part(first.Source) + "/" + part(first.ID))
}

var idUnescaper = strings.NewReplacer("%25", "%", "%2F", "/", "%00", "\x00")

// ParseID returns the source and the conversation that a turn's id spells out, if it does.
func ParseID(id string) (source, conversation string, ok bool) {
	parts := strings.Split(id, "/")
	if len(parts) < 6 {
		return "", "", false
	}
	return idUnescaper.Replace(parts[4]), idUnescaper.Replace(parts[2]), true
}

func boundID(id string) string {
	if len(id) <= MaxIDBytes {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return "~" + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum[:]))
}
