package journalwriter

import (
	"bytes"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// A Subject is the sender or conversation to erase.
type Subject interface {
	// Name is its id. A line too damaged to read is erased if it holds that.
	Name() string
	Covers(e *event.Event) bool
	NamedIn(turnID string) bool
}

// Erase removes a subject's events and their explanations from the journal in a folder,
// and counts the events. Other processes may be writing there meanwhile.
func Erase(dir string, subject Subject) (events int, err error) {
	refs := map[event.Ref]bool{}
	isSubjects := func(line []byte) bool {
		if isExplanation(line) {
			return false
		}
		r, err := journal.Parse(line)
		if err != nil {
			return bytes.Contains(line, []byte(subject.Name()))
		}
		covered := r.Event != nil && subject.Covers(r.Event)
		if covered {
			refs[r.Event.Ref()] = true
		}
		return covered
	}
	findEvents := func(line []byte) []byte {
		isSubjects(line)
		return line
	}
	eraseExplanations := func(line []byte) []byte { return eraseExplanation(line, subject, refs) }
	eraseEvents := func(line []byte) []byte {
		if isSubjects(line) {
			return nil
		}
		return line
	}
	// The events go last. Only they say whose an explanation is, so an erasure that has
	// failed or was cut short can be repeated.
	for _, pass := range []lineEdit{findEvents, eraseExplanations, eraseEvents} {
		if err := editAll(dir, pass); err != nil {
			return 0, fmt.Errorf("journal: %w", err)
		}
	}
	return len(refs), nil
}

func isExplanation(line []byte) bool { return gjson.GetBytes(line, "explanation").Exists() }

// eraseExplanation removes the explanation of an erased event. Another event's stays, but
// loses the id of its turn if that names the subject.
func eraseExplanation(line []byte, subject Subject, refs map[event.Ref]bool) []byte {
	if !isExplanation(line) {
		return line
	}
	r, err := journal.Parse(line)
	switch {
	case err != nil && bytes.Contains(line, []byte(subject.Name())):
		return nil
	case r.Explanation == nil || r.Explanation.Outcome == nil:
	case refs[r.Explanation.Outcome.Event]:
		return nil
	case subject.NamedIn(r.Explanation.Outcome.TurnID):
		r.Explanation.Outcome.TurnID = event.ErasedTurnID
		return record{Explanation: r.Explanation}.encode()
	}
	return line
}
