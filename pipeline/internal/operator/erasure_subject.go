package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// A Subject is the sender or the conversation that is to be erased.
type Subject struct{ event.Erasure }

// Check returns an error unless the subject is either a sender or a conversation.
func (s Subject) Check() error {
	if (s.Sender == "") == (s.Conversation == "") {
		return fmt.Errorf("%w: an erasure needs either sender or conversation_key", ErrInvalid)
	}
	return nil
}

// Name returns the sender's id or the conversation's key.
func (s Subject) Name() string { return cmp.Or(pattern.Address(s.Sender), s.Conversation) }

// Covers reports whether an event is the subject's.
func (s Subject) Covers(e *event.Event) bool {
	return s.coversIDs(e.Source, e.Conversation, e.Sender.ID)
}

func (s Subject) coversIDs(source, conversation, sender string) bool {
	switch {
	case s.Source != "" && source != s.Source:
		return false
	case s.Conversation != "":
		return conversation == s.Conversation
	case strings.Contains(s.Sender, "@"):
		return strings.EqualFold(pattern.Address(sender), s.Name())
	}
	return sender == s.Sender
}

// NamedIn reports whether a turn's id spells out the subject. It has the conversation's
// key, and the key of a direct conversation is often made of the sender's id.
func (s Subject) NamedIn(turnID string) bool {
	source, conversation, ok := turns.ParseID(turnID)
	switch {
	case !ok || s.Source != "" && source != s.Source:
		return false
	case s.Conversation != "":
		return conversation == s.Conversation
	}
	have, wanted := wordsOf(conversation), wordsOf(s.Name())
	for i := 0; len(wanted) > 0 && i+len(wanted) <= len(have); i++ {
		if slices.Equal(have[i:i+len(wanted)], wanted) {
			return true
		}
	}
	return false
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
