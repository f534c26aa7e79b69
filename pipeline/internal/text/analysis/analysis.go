// Package analysis keeps what has been worked out from an event's text, so that each
// part is worked out once, however many rules ask for it.
//
// All of it is a pure function of the event and the settings. So the caller of Ingest can
// do the work while it waits for its commit, and spare the engine's loop.
package analysis

import (
	"slices"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// MaxBytes is about the most memory that an analysis adds to its event.
const MaxBytes = 192 + 4*features.Max

// An Analysis works out each of its parts when that is first asked for.
type Analysis struct {
	Event *event.Event // nobody may change it

	reading     atomic.Pointer[cachedReading]
	features    []uint32
	hasFeatures bool
}

// A cachedReading holds for as long as the settings' words stay the same.
type cachedReading struct {
	reading.Reading
	words *lexicon.Lexicon
}

// Of returns the analysis of an event, with nothing worked out yet.
func Of(e *event.Event) *Analysis { return &Analysis{Event: e} }

// Reading returns what the event says, which the caller must not change. It is safe for
// concurrent use. Two goroutines may both do the work, and get equal results.
func (a *Analysis) Reading(words *lexicon.Lexicon) *reading.Reading {
	cached := a.reading.Load()
	if cached == nil || cached.words != words {
		cached = &cachedReading{reading.Of(a.Event, words), words}
		a.reading.Store(cached)
	}
	return &cached.Reading
}

// Features returns the hashes that learning works with, which the caller must not change.
// It is not safe for concurrent use.
func (a *Analysis) Features() []uint32 {
	if !a.hasFeatures {
		var room [features.Max]uint32
		a.features, a.hasFeatures = slices.Clone(features.Append(room[:0], a.Event)), true
	}
	return a.features
}
