// Package pattern matches events against what an owner writes in a rule: paths
// in the event, each with the globs of which one must match.
package pattern

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Pattern matches the events that meet all of its conditions. The zero value
// matches every event.
type Pattern []condition

// A condition holds if any value at its path matches any of its alternatives.
type condition struct {
	path        Path
	globs       []Glob
	comparisons []comparison
	absent      bool // one alternative is "", which matches if there is no value
}

// New returns the pattern of a map from paths to alternatives, or an error if no
// event can have one of the paths or a comparison is mistyped.
func New[Alternatives ~[]string](paths map[string]Alternatives) (Pattern, error) {
	var p Pattern
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		path, err := NewPath(name)
		if err != nil {
			return nil, err
		}
		c := condition{path: path, absent: slices.Contains(paths[name], "")}
		for _, alternative := range paths[name] {
			c.globs = append(c.globs, NewGlob(alternative))
			if err := checkComparison(alternative); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if comparison, ok := parseComparison(alternative); ok {
				c.comparisons = append(c.comparisons, comparison)
			}
		}
		// The fields outside raw are quick to read, so they are tried first.
		if fields[name] != nil {
			p = slices.Insert(p, 0, c)
		} else {
			p = append(p, c)
		}
	}
	return p, nil
}

// Match reports whether an event matches.
func (p Pattern) Match(e *Event) bool {
	for i := range p {
		if !p[i].holds(e.At(p[i].path)) {
			return false
		}
	}
	return true
}

func (c *condition) holds(values []Value) bool {
	for _, v := range values {
		for _, glob := range c.globs {
			if glob.matchLower(v.text) {
				return true
			}
		}
		for _, comparison := range c.comparisons {
			if comparison.match(v) {
				return true
			}
		}
	}
	return len(values) == 0 && c.absent
}

// An Event is an event that is being matched. It reads each path once, however many
// patterns ask for it. The zero value is ready for [Event.Reset].
type Event struct {
	event  *event.Event
	values []Value
	// These hold the part of values for each path that has been read, and otherwise nil.
	outsideRaw [][]Value // by the path's index
	insideRaw  map[string][]Value
}

// Reset makes e stand for another event, or with nil for none.
func (e *Event) Reset(to *event.Event) {
	if e.values == nil {
		e.values, e.outsideRaw, e.insideRaw = []Value{}, make([][]Value, len(fieldNames)), map[string][]Value{}
	}
	clear(e.values)
	clear(e.outsideRaw)
	clear(e.insideRaw)
	e.event, e.values = to, e.values[:0]
}

// At returns the values at a path. They are valid until the next Reset.
func (e *Event) At(path Path) []Value {
	if path.index >= 0 {
		if e.outsideRaw[path.index] == nil {
			e.outsideRaw[path.index] = e.read(path)
		}
		return e.outsideRaw[path.index]
	}
	if len(e.event.Raw) > 0 && e.insideRaw[path.name] == nil {
		e.insideRaw[path.name] = e.read(path)
	}
	return e.insideRaw[path.name]
}

func (e *Event) read(path Path) []Value {
	start := len(e.values)
	e.values = path.field(e.values, e.event)
	return e.values[start:]
}
