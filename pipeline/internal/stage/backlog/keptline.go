package backlog

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

const (
	lineBytes = 240
	// lineGraceMS is how long a line that has expired or been retracted may stay in the
	// store, hidden. With the backend's own delay, that is under an hour.
	lineGraceMS = 20 * 60_000
)

// KeptLines says for how long the record of recent events keeps a line of each event's
// text, and where the oldest such line is. It is kept in the head record, so a command
// that opens the store of a stopped pipeline follows that pipeline's setting.
type KeptLines struct {
	KeepMS int64

	some     bool   // whether any entry may have a line
	oldest   uint64 // no entry below this number has one
	oldestAt int64  // and no line is older than this
}

// Fields implements [record.Value].
func (k *KeptLines) Fields(c *record.Coder) {
	record.Int(c, &k.KeepMS)
	record.Bool(c, &k.some)
	record.Uint(c, &k.oldest)
	record.Int(c, &k.oldestAt)
}

// LineOf returns an event's line of text: from the event itself while that is stored,
// and then the kept one, until it expires.
func (s *Backlog) LineOf(entry *recent.Entry) string {
	if it := s.Set.Find(s.Seed.Key(entry.Ref)); it != nil {
		if e := s.Edited(it); e != nil {
			return firstLine(e)
		}
	}
	if s.Clock.Now-entry.At >= s.KeptLines.KeepMS {
		return ""
	}
	return entry.Text
}

// firstLine returns the start of an event's text as one line, without credentials.
func firstLine(e *event.Event) string {
	if e.Text == "" || e.Kind == event.KindDelete { // A delete may quote what it deletes.
		return ""
	}
	text, _ := redact.Message(e.Text, e.Raw)
	text = redact.Text(text[:min(len(text), 16*lineBytes)])
	return Shorten(strings.Join(strings.Fields(text), " "), lineBytes)
}

// Shorten cuts a text that has more than the bytes given, and ends it with an ellipsis.
func Shorten(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:bytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// lineToKeep returns the line for the entry of an event that has just been accepted.
// An edit or a delete has none of its own, and changes its target's line. So a message
// has one line however often it is edited, and a delete erases that.
func (s *Backlog) lineToKeep(e *event.Event) string {
	k := s.KeptLines
	if e.Kind == event.KindEdit || e.Kind == event.KindDelete {
		s.changeLine(event.Ref{Source: e.Source, ID: e.Target}, e)
		return ""
	}
	if k.KeepMS == 0 {
		return ""
	}
	if !k.some {
		k.some, k.oldest, k.oldestAt = true, s.Recent.Next(), s.Clock.Now
	}
	return firstLine(e)
}

// changeLine applies its author's edit or delete to the kept line of an event. Without
// an amendment, it erases the line.
func (s *Backlog) changeLine(target event.Ref, amendment *event.Event) {
	if !s.KeptLines.some || s.Err != nil {
		return
	}
	entry, err := s.Recent.Find(target, s.Clock.Now)
	s.Fail(err)
	if entry == nil || entry.Text == "" || amendment != nil && !amendment.MayAmend(entry.Sender) {
		return
	}
	line := ""
	if amendment != nil {
		line = firstLine(amendment)
	}
	if line == entry.Text {
		return
	}
	_, err = s.Recent.Edit(entry.Number, func(e *recent.Entry) bool {
		if e.Number == entry.Number {
			e.Text = line
		}
		return true
	})
	s.Fail(err)
	s.CompactWithin(lineGraceMS)
}

// ExpireLines erases the expired lines of one block, once the oldest has had its grace.
// It reports whether it did.
func (s *Backlog) ExpireLines() bool {
	return (s.KeptLines.KeepMS == 0 || s.Clock.Now-s.KeptLines.oldestAt >= s.KeptLines.KeepMS+lineGraceMS) && s.ExpireLinesNow()
}

// ExpireLinesNow is ExpireLines without the grace.
func (s *Backlog) ExpireLinesNow() bool {
	k, cutoff := s.KeptLines, s.Clock.Now-s.KeptLines.KeepMS
	if !k.some || k.oldestAt > cutoff {
		return false
	}
	next, err := s.Recent.Edit(k.oldest, func(e *recent.Entry) bool {
		if e.At <= cutoff {
			e.Text = ""
		} else if k.oldestAt <= cutoff {
			k.oldest, k.oldestAt = e.Number, e.At
		}
		return true
	})
	s.Fail(err)
	if k.oldestAt <= cutoff {
		k.oldest, k.some = next, next < s.Recent.Next()
	}
	s.CompactWithin(0)
	s.RootChanged = true
	return true
}
