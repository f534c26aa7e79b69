package operator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/recent"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// maxQueryBytes bounds each text of a query, since it is matched against every event.
const maxQueryBytes = 1024

var listedDispositions = []event.Disposition{
	event.Accepted, event.Deferred, event.Delivered, event.Context, event.Digest, event.Dead, event.Dropped,
}

// An eventFilter is an [event.Query] that has been checked and made ready to match.
type eventFilter struct {
	*event.Query
	source, sender, conversation pattern.Glob
	words                        []string // of the search, in lower case
}

func newEventFilter(q *event.Query) (*eventFilter, error) {
	if max(len(q.Source), len(q.Sender), len(q.Conversation), len(q.Search)) > maxQueryBytes {
		return nil, fmt.Errorf("source, sender, conversation_key and search may each have %d bytes", maxQueryBytes)
	}
	if len(q.Events) > event.MaxPageSize {
		return nil, fmt.Errorf("events may name %d events", event.MaxPageSize)
	}
	if q.UntilMS != 0 && q.UntilMS <= q.SinceMS {
		return nil, errors.New("until_ms must be later than since_ms")
	}
	for _, d := range q.Dispositions {
		if !slices.Contains(listedDispositions, d) {
			return nil, fmt.Errorf("%.64q is not one of the dispositions %v", d, listedDispositions)
		}
	}
	return &eventFilter{
		Query: q, words: strings.Fields(strings.ToLower(q.Search)),
		source: pattern.NewGlob(q.Source), sender: pattern.NewGlob(q.Sender), conversation: pattern.NewGlob(q.Conversation),
	}, nil
}

// matchesEntry tests an event's time and ids.
func (f *eventFilter) matchesEntry(e *recent.Entry) bool {
	return e.AcceptedAtMS >= f.SinceMS && (f.UntilMS == 0 || e.AcceptedAtMS < f.UntilMS) &&
		(f.Source == "" || f.source.Match(e.Ref.Source)) &&
		(f.Conversation == "" || f.conversation.Match(e.Conversation)) &&
		(f.Sender == "" || f.sender.Match(e.Sender) || f.sender.Match(pattern.Address(e.Sender)))
}

func (f *eventFilter) matchesDisposition(d event.Disposition) bool {
	return len(f.Dispositions) == 0 || slices.Contains(f.Dispositions, d)
}

func (f *eventFilter) matchesSearch(e *recent.Entry, text string) bool {
	if len(f.words) == 0 {
		return true
	}
	all := strings.ToLower(strings.Join([]string{e.Ref.Source, e.Ref.ID, e.Conversation, e.Sender, text}, " "))
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(all, word) })
}
