package engine

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
)

// AddSilence starts a silence, and returns it with its id.
func (s *State) AddSilence(added event.Silence) (event.Silence, error) {
	if err := silence.Check(added, s.Clock.Wall); err != nil {
		return event.Silence{}, fmt.Errorf("%w: %w", operator.ErrInvalid, err)
	}
	id, ok := s.silences.Add(added, s.Clock.Wall)
	if !ok {
		return event.Silence{}, fmt.Errorf("%w: the limit of %d silences is reached", operator.ErrInvalid, silence.Limit)
	}
	added.ID = id
	return added, nil
}

// Silences lists the silences in force, oldest first.
func (s *State) Silences() []event.Silence { return s.silences.List(s.Clock.Wall) }

// RemoveSilence ends a silence, and reports whether it was in force.
func (s *State) RemoveSilence(id string) bool { return s.silences.Remove(id, s.Clock.Wall) }
