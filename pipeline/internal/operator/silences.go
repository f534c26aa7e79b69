package operator

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
)

// A Silencer starts, lists and ends silences.
type Silencer struct {
	*backlog.Backlog
	Silences *silence.Silences
}

// Add starts a silence, and returns it with its id.
func (s *Silencer) Add(added event.Silence) (event.Silence, error) {
	if err := silence.Check(added, s.Clock.Wall); err != nil {
		return event.Silence{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	id, ok := s.Silences.Add(added, s.Clock.Wall)
	if !ok {
		return event.Silence{}, fmt.Errorf("%w: the limit of %d silences is reached", ErrInvalid, silence.Limit)
	}
	added.ID = id
	return added, nil
}

// List lists the silences in force, oldest first.
func (s *Silencer) List() []event.Silence { return s.Silences.List(s.Clock.Wall) }

// Remove ends a silence, and reports whether it was in force.
func (s *Silencer) Remove(id string) bool { return s.Silences.Remove(id, s.Clock.Wall) }
