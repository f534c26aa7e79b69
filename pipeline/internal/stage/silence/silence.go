// Package silence keeps the sources, conversations and senders that are muted.
package silence

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// Limit is the most silences in force at once. Each event is tried against all.
const Limit = 1000

const fieldBytes = 512

// Check reports what is wrong with a silence that is to start at a wall time.
func Check(s event.Silence, wall int64) error {
	for _, f := range [][2]string{{"source", s.Source}, {"conversation_key", s.Conversation}, {"sender", s.Sender}, {"comment", s.Comment}} {
		if len(f[1]) > fieldBytes || !utf8.ValidString(f[1]) {
			return fmt.Errorf("%s: must be UTF-8 of at most %d bytes", f[0], fieldBytes)
		}
	}
	switch {
	case s.Source == "" && s.Conversation == "" && s.Sender == "":
		return errors.New("a silence needs a source, a conversation_key or a sender")
	case strings.Contains(strings.TrimSuffix(s.Source, "*"), "*"):
		return errors.New("source: * may stand only at the end")
	case s.UntilMS <= uint64(wall):
		return errors.New("until_ms: must be in the future")
	}
	return nil
}

type row struct {
	number uint64
	event.Silence
}

func (r *row) Fields(c *record.Coder) {
	record.Uint(c, &r.number)
	record.String(c, &r.Source)
	record.String(c, &r.Conversation)
	record.String(c, &r.Sender)
	record.Uint(c, &r.UntilMS)
	record.String(c, &r.Comment)
	r.ID = "s" + strconv.FormatUint(r.number, 10)
}

func (r *row) inForce(wall int64) bool { return r.UntilMS > uint64(wall) }

// Silences is the list of silences.
type Silences struct {
	last *uint64 // the last number given, kept in the head record
	rows *table.Slab[row, *row]
}

// New returns an empty list.
func New(last *uint64) *Silences { return &Silences{last, table.NewSlab[row](2048)} }

// Table returns the table to save.
func (s *Silences) Table() table.Table { return s.rows }

// Add starts a silence and returns its id, unless there are too many.
func (s *Silences) Add(silence event.Silence, wall int64) (id string, ok bool) {
	s.Expire(wall)
	if s.rows.Len() >= Limit {
		return "", false
	}
	*s.last++
	silence.ID = "s" + strconv.FormatUint(*s.last, 10)
	s.rows.Add(&row{*s.last, silence})
	return silence.ID, true
}

// Remove ends a silence, and reports whether it was in force.
func (s *Silences) Remove(id string, wall int64) bool {
	for at, r := range s.rows.All() {
		if r.ID == id && r.inForce(wall) {
			s.rows.Delete(at)
			return true
		}
	}
	return false
}

// List returns the silences in force, oldest first.
func (s *Silences) List(wall int64) []event.Silence {
	var rows []*row
	for _, r := range s.rows.All() {
		if r.inForce(wall) {
			rows = append(rows, r)
		}
	}
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.number, b.number) })
	silences := make([]event.Silence, len(rows))
	for i, r := range rows {
		silences[i] = r.Silence
	}
	return silences
}

// Digest sends an event that a silence matches to the digest.
func (s *Silences) Digest(f *decide.Facts) decide.Decision {
	if s.rows.Len() == 0 {
		return decide.Pass
	}
	for _, r := range s.rows.All() {
		if r.inForce(f.Clock.Wall) && r.matches(f.Event) {
			return decide.Digest(event.ReasonNoise).By(event.RuleSilenced)
		}
	}
	return decide.Pass
}

func (r *row) matches(e *event.Event) bool {
	return (r.Source == "" || policy.MatchesSource(r.Source, e.Source)) &&
		(r.Conversation == "" || policy.MatchesName(r.Conversation, e.Conversation)) &&
		(r.Sender == "" || policy.MatchesSender(r.Sender, e.Sender.ID))
}

// Expire forgets the silences that have ended.
func (s *Silences) Expire(wall int64) {
	if s.rows.Len() == 0 {
		return
	}
	for at, r := range s.rows.All() {
		if !r.inForce(wall) {
			s.rows.Delete(at)
		}
	}
}
