package decide

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// Reading returns what the event says.
func (f *Facts) Reading() *reading.Reading { return f.Analysis.Reading(f.Policy.Lexicon) }

// Features returns the hashes that learning knows the event by. Do not change them.
func (f *Facts) Features() []uint32 { return f.Analysis.Features() }

// IsPersonToAgent reports whether a person said the event to the agent. Such an
// event comes first whatever it says, so the rules that judge content pass it by.
func (f *Facts) IsPersonToAgent() bool {
	e := f.Event
	return policy.IsPerson(e) &&
		(e.Direct || policy.IsAddressed(e) || f.History.Rules.Has(work.FollowUp|work.Interrupt|work.Burst|work.Album))
}

// HasKeyword reports whether the event has a keyword that counts. An owner's own
// always does. A shipped one does not if it is negated, or in bulk mail or a routine report.
func (f *Facts) HasKeyword() bool {
	p, text := f.Policy, f.Event.Text
	if !p.Keywords.Match(text) {
		return false
	}
	if p.OwnKeywords.Match(text) || f.Reading().Keyword {
		return true
	}
	// The middle of a long text is not read closely, so a keyword there counts as it stands.
	return !f.Reading().Bulk && p.Keywords.Match(reading.Unread(text))
}

// IsPromoted reports whether what the event says has earned it as much as a failure does.
func (f *Facts) IsPromoted() bool {
	return f.Terms.Importance+f.Terms.Keyword >= max(1, int(f.Policy.Attention.Importance.Error))
}

// Promote raises the importance of an event, if need be, to that of a failure.
func (f *Facts) Promote() {
	f.Terms.Importance = max(f.Terms.Importance, int(f.Policy.Attention.Importance.Error)-f.Terms.Keyword)
}
