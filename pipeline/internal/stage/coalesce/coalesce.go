// Package coalesce gathers each sender's events in a thread into a buffer,
// until the sender pauses.
package coalesce

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A buffer is flushed as soon as it is this large, whatever the settings, so
// that scoring it takes bounded memory and fits one commit.
const (
	maxEvents = 1000
	maxBytes  = 8 << 20
)

// A bot often writes a long message by editing it again and again. Its edits wait
// at least this long, so that the agent reads the finished text.
const (
	streamDebounceMS = 5_000
	streamMaxWaitMS  = 120_000
)

// Buffers holds the open buffers.
type Buffers struct {
	set      *work.Set
	bySender map[uint64]*work.Batch
	byThread work.Lines
	byDue    work.Queue
}

// New returns an empty set of buffers.
func New(set *work.Set) *Buffers {
	return &Buffers{set: set, bySender: map[uint64]*work.Batch{}, byThread: work.Lines{}}
}

// Restore takes a buffer that was loaded.
func (s *Buffers) Restore(b *work.Batch) {
	s.bySender[b.Extra().Key] = b
	s.byThread.Append(b.Thread, b)
	s.byDue.Put(b)
}

// Remove takes a buffer out of the stage. The caller moves or discards it.
func (s *Buffers) Remove(b *work.Batch) {
	delete(s.bySender, b.Extra().Key)
	s.byThread.Remove(b.Thread, b)
	s.byDue.Remove(b)
}

// Open returns the buffer of a sender in a thread, or nil.
func (s *Buffers) Open(n work.Names) *work.Batch { return s.bySender[work.Pair(n.Thread, n.Sender)] }

// Addressed reports whether a thread has a buffer that is meant for the agent.
func (s *Buffers) Addressed(thread uint64) bool {
	for b := range s.byThread.All(thread) {
		if b.Is(work.Addressed) {
			return true
		}
	}
	return false
}

// Add puts an item in its sender's buffer, sets when that is due, and returns it.
func (s *Buffers) Add(p *policy.Policy, it *work.Item, e *event.Event, n work.Names, now int64) *work.Batch {
	key := work.Pair(n.Thread, n.Sender)
	b := s.bySender[key]
	if b == nil {
		b = s.set.New(work.Buffer, n.Conversation, n.Thread)
		*b.Extra() = work.Extra{Key: key, Since: now}
		s.Restore(b)
	}
	s.set.Append(b, it)
	b.Extra().Bytes += uint64(it.Size)
	if !it.Is(work.Ungated) || it.Is(work.Heard) {
		b.Flags |= work.Addressed
	}

	source := p.Source(e.Source)
	b.Flags &^= work.Gathering
	switch {
	case source.MaxEvents > 0 && b.Len() >= source.MaxEvents:
		s.close(b, now)
	case e.Group != "":
		// An album has media, yet is not due at once: nothing marks its last item.
		wait := work.Wait(p.Attention.Bursts.AlbumWaitMS)
		b.Flags |= work.Gathering
		s.putOff(b, min(now, b.Extra().Since+source.MaxWaitMS)+wait)
	case isWholeRequest(e) || isControl(p, e.Text):
		s.close(b, now)
	default:
		s.Debounce(source, b, e, now)
	}
	return b
}

// isWholeRequest reports whether an event is an attachment that needs nothing
// more. In a chat, one without words waits for the words that usually follow.
func isWholeRequest(e *event.Event) bool {
	return len(e.Media) > 0 && (!policy.IsChat(e) || hasWords(e.Text))
}

// hasWords reports whether a text says more than what stands in for an attachment or
// marks a forward, such as "[photo]".
func hasWords(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(line, ">"))
		if line != "" && (line[0] != '[' || line[len(line)-1] != ']') {
			return true
		}
	}
	return false
}

func isControl(p *policy.Policy, text string) bool {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	return slices.ContainsFunc(p.Coalesce.ControlPrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Debounce makes a buffer wait for what its sender sends after e, as far as it may.
func (s *Buffers) Debounce(source *policy.Source, b *work.Batch, e *event.Event, now int64) {
	debounce, maxWait := source.DebounceMS, source.MaxWaitMS
	if e.Sender.Bot && e.Kind == event.KindEdit {
		debounce, maxWait = max(debounce, streamDebounceMS), max(maxWait, streamMaxWaitMS)
	}
	s.putOff(b, min(b.Extra().Since+maxWait, now+debounce))
}

func (s *Buffers) putOff(b *work.Batch, due int64) {
	if !b.Is(work.Closed | work.Swept) {
		b.Due = due
		s.byDue.Put(b)
	}
	s.set.Touch(b)
}

func (s *Buffers) close(b *work.Batch, now int64) {
	s.putOff(b, now)
	b.Flags |= work.Closed
}

// Full reports whether a buffer has to be flushed before it takes more.
func Full(b *work.Batch) bool { return b.Len() >= maxEvents || b.Extra().Bytes >= maxBytes }

// Due returns a buffer to flush, or nil. When one buffer of a thread is due, all of
// that thread's buffers become due, in the order in which they opened. Only a buffer
// whose album is still arriving goes on waiting.
func (s *Buffers) Due(now int64) *work.Batch {
	b := s.byDue.Due(now)
	if b == nil || b.Is(work.Swept) || !b.Is(work.Addressed) {
		return b
	}
	for other := range s.byThread.All(b.Thread) {
		if other == b || !other.Is(work.Gathering) {
			other.Flags |= work.Swept
			other.Due = b.Due
			s.byDue.Put(other)
		}
	}
	return s.byDue.Due(now)
}

// Wake returns when the next buffer is due.
func (s *Buffers) Wake() int64 { return s.byDue.Wake() }
