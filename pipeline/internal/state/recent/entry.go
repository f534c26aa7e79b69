package recent

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// An Entry is what is kept of one accepted event. How the event ended is in the
// ledger, under the same Ref.
type Entry struct {
	Number       uint64 // its position in the order of acceptance, which Add sets
	At           int64  // when it was accepted, by the clock that never goes back
	AcceptedAtMS uint64 // the same moment by the machine's clock
	Ref          event.Ref
	Conversation string
	Sender       string
	Kind         event.Kind
	Features     []uint32 // hashes for learning, from package features
	Text         string   // a short line, and only if the owner has asked to keep one
	Body         uint64   // the number that its body had. Stored events with lower ones came before it
}

// Fields implements [record.Value].
func (e *Entry) Fields(c *record.Coder) {
	record.Uint(c, &e.Number)
	record.Int(c, &e.At)
	record.Uint(c, &e.AcceptedAtMS)
	record.String(c, &e.Ref.Source)
	record.String(c, &e.Ref.ID)
	record.String(c, &e.Conversation)
	record.String(c, &e.Sender)
	record.String(c, &e.Kind)
	record.Hashes(c, &e.Features)
	record.String(c, &e.Text)
	record.Uint(c, &e.Body)
}

// An entryNumber is the start of an entry, which shows whether it belongs in a block.
type entryNumber uint64

func (n *entryNumber) Fields(c *record.Coder) { record.Uint(c, n) }

// A summary is the part of a block that stays in memory.
type summary struct {
	oldest       int64    // the At of its first entry
	fingerprints []uint32 // of its entries' Refs, so that Find reads only the right block
}

func (s *summary) Fields(c *record.Coder) {
	record.Int(c, &s.oldest)
	record.Hashes(c, &s.fingerprints)
}

func (s *summary) add(e *Entry) {
	if s.empty() {
		s.oldest = e.At
	}
	s.fingerprints = append(s.fingerprints, fingerprint(e.Ref))
}

func (s *summary) empty() bool { return len(s.fingerprints) == 0 }

func fingerprint(ref event.Ref) uint32 {
	return uint32(words.Chain(words.Hash(ref.Source), words.Hash(ref.ID)))
}

// A chunk is the entries that one commit added to the open block. They have no checksums
// of their own here, or the log would take them for its rows when it looks past damage.
type chunk struct {
	block   uint64
	entries [][]byte
}

func (k *chunk) Fields(c *record.Coder) {
	record.Uint(c, &k.block)
	record.Slice(c, &k.entries, func(entry *[]byte) { record.Bytes(c, entry) })
}
