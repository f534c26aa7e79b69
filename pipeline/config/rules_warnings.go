package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// closedPaths has every value that an event can have at a path, where those are
// few. The agent's own events are dropped before they meet a rule.
var closedPaths = map[string][]string{
	"kind":               {"message", "reply", "mention", "reaction", "edit", "delete", "trigger", "notification"},
	"severity":           {"info", "warning", "error", "critical", ""},
	"alert.status":       {"firing", "resolved", ""},
	"is_direct":          {"true", "false"},
	"addressed_to_agent": {"true", "false"},
	"sender.is_bot":      {"true", "false"},
	"sender.is_self":     {"false"},
}

// rules warns of each rule that can never match.
func (w *warnings) rules(a *Attention) {
	for i, r := range a.Rules {
		at := fmt.Sprintf("rules[%d]", i)
		w.impossible(at+".when", r.When)
		w.when(len(r.Unless) > 0 && r.Unless.covers(r.When), at, "can never match, because its unless matches all that its when does")
		first := slices.IndexFunc(a.Rules[:i], func(earlier Rule) bool { return len(earlier.Unless) == 0 && earlier.When.covers(r.When) })
		w.when(first >= 0, at, fmt.Sprintf("can never match, because rules[%d] matches first", first))
	}
	for i, r := range a.Inhibit {
		at := fmt.Sprintf("inhibit[%d]", i)
		w.impossible(at+".while", r.While)
		w.impossible(at+".when", r.When)
		w.when(r.While.covers(r.When), at, "can never match, because an alert that matches its while is not inhibited")
	}
}

// impossible warns of each path of a pattern whose globs fit no value that it can have.
func (w *warnings) impossible(at string, p Pattern) {
	for _, path := range slices.Sorted(maps.Keys(p)) {
		if values := closedPaths[path]; values != nil && !slices.ContainsFunc(values, p[path].covers) {
			known := strings.TrimSuffix(strings.Join(values, ", "), ", ")
			w.when(true, at, fmt.Sprintf("can never match, because a rule sees only these for %s: %s", path, known))
		}
	}
}

// covers reports whether p is sure to match every event that other matches.
func (p Pattern) covers(other Pattern) bool {
	for path, globs := range p {
		if len(other[path]) == 0 || slices.ContainsFunc(other[path], func(glob string) bool { return !globs.covers(glob) }) {
			return false
		}
	}
	return true
}

// covers reports whether one of g matches all that another glob does. Matching that
// glob as a text shows it, since only a star matches a star.
func (g Globs) covers(other string) bool {
	if other == "" {
		return slices.Contains(g, "")
	}
	return slices.ContainsFunc(g, func(glob string) bool { return pattern.NewGlob(glob).Match(other) })
}
