// Package analysis keeps what has been worked out from an event's text, so that each
// part is worked out once, however many rules ask for it.
//
// All of it is a pure function of the event and the settings. So the caller of Ingest can
// do the work in advance, on its own goroutine, and spare the engine's loop.
package analysis

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// MaxBytes is about the most memory that an analysis adds to its event.
const MaxBytes = 192 + 4*features.Max

// An Analysis works out each of its parts when that is first asked for. It is not safe for
// concurrent use.
type Analysis struct {
	Event *event.Event // nobody may change it

	reading    reading.Reading
	readingFor *policy.Policy // the settings that reading was made under, or nil
	keyword    bool
	keywordFor *policy.Policy

	features    []uint32
	hasFeatures bool
}

// Of returns the analysis of an event, with nothing worked out yet.
func Of(e *event.Event) *Analysis { return &Analysis{Event: e} }

// Prepare works out the parts that the rules are likely to ask for. Most of what people
// say is never scored for its content, so that is left until a rule asks.
func (a *Analysis) Prepare(p *policy.Policy) {
	a.Features()
	if !policy.IsPerson(a.Event) {
		a.Reading(p)
		a.HasKeyword(p)
	}
}

// Reading returns what the event says.
func (a *Analysis) Reading(p *policy.Policy) *reading.Reading {
	if a.readingFor != p {
		a.reading, a.readingFor = reading.Of(a.Event, p.Lexicon), p
	}
	return &a.reading
}

// HasKeyword reports whether the text has any of the keywords, whatever it means by it.
func (a *Analysis) HasKeyword(p *policy.Policy) bool {
	if a.keywordFor != p {
		a.keyword, a.keywordFor = p.Keywords.Match(a.Event.Text), p
	}
	return a.keyword
}

// Features returns the hashes that learning works with. The caller must not change them.
func (a *Analysis) Features() []uint32 {
	if !a.hasFeatures {
		var room [features.Max]uint32
		a.features, a.hasFeatures = slices.Clone(features.Append(room[:0], a.Event)), true
	}
	return a.features
}
