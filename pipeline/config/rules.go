package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

const (
	maxRules = 1000
	// maxRuleName is in bytes. A rule's name is stored with each event that it decides.
	maxRuleName = 64
)

// A Rule is the owner's own decision about some events. It outranks all that the
// pipeline would decide by itself. The first rule that matches an event decides.
type Rule struct {
	// Name appears in the outcome of each event that the rule decides, as "rule:NAME".
	Name string  `json:"name"`
	When Pattern `json:"when"`
	// Unless exempts the events that it matches, if it is not empty.
	Unless Pattern `json:"unless,omitempty"`
	Then   Action  `json:"then"`
}

// An Action is where a [Rule] sends an event.
type Action string

// The actions. The last three name lanes.
const (
	ThenDrop        Action = "drop"
	ThenContext     Action = "context"
	ThenDigest      Action = "digest"
	ThenBackground  Action = "background"
	ThenActionable  Action = "actionable"
	ThenInteractive Action = "interactive"
)

// An Inhibition sends the symptoms of an outage to the digest while its cause is firing.
type Inhibition struct {
	// Name appears in the outcome of each event that is inhibited, as "rule:NAME".
	Name string `json:"name"`
	// While matches the alerts that inhibit, and When the events that they inhibit.
	While Pattern `json:"while"`
	When  Pattern `json:"when"`
	// Equal lists the paths at which the two must agree, such as a cluster's name.
	Equal []string `json:"equal,omitempty"`
	// ForMS is how long an alert counts as firing if it is not heard of again. Six hours.
	ForMS uint64 `json:"for_ms"`
}

// A Pattern maps paths in an event, such as "sender.id" or "raw.action", to globs.
// An event matches if, at every path, it has a value that matches one of the globs.
type Pattern map[string]Globs

// Globs are alternatives. Each ignores letter case, and its * stands for anything.
// A number may also be compared, as in ">= 500", and "" matches where there is no value.
type Globs []string

// UnmarshalJSON reads a text, a number or a truth value, or a list of those.
func (g *Globs) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) != nil {
		list = []json.RawMessage{data}
	}
	*g = make(Globs, len(list))
	for i, item := range list {
		if json.Unmarshal(item, &(*g)[i]) != nil {
			(*g)[i] = string(item)
		}
	}
	return nil
}

func (a *Attention) checkRules() error {
	if count := len(a.Rules) + len(a.Inhibit); count > maxRules {
		return fmt.Errorf("rules: there are %d, with those of inhibit, and the limit is %d", count, maxRules)
	}
	named := map[string]string{}
	check := func(at, name string, patterns map[string]Pattern) error {
		switch {
		case len(name) > maxRuleName || strings.ContainsFunc(name, unicode.IsControl):
			return fmt.Errorf("%s.name: must be one line of at most %d bytes", at, maxRuleName)
		case named[name] != "":
			return fmt.Errorf("%s.name: %q is already the name of %s", at, name, named[name])
		}
		named[name] = at
		for _, key := range slices.Sorted(maps.Keys(patterns)) {
			if _, err := pattern.New(patterns[key]); err != nil {
				return fmt.Errorf("%s.%s: %w", at, key, err)
			}
		}
		return nil
	}
	for i, r := range a.Rules {
		if err := check(fmt.Sprintf("rules[%d]", i), r.Name, map[string]Pattern{"when": r.When, "unless": r.Unless}); err != nil {
			return err
		}
	}
	for i, r := range a.Inhibit {
		equal := Pattern{}
		for _, path := range r.Equal {
			equal[path] = nil
		}
		if err := check(fmt.Sprintf("inhibit[%d]", i), r.Name, map[string]Pattern{"while": r.While, "when": r.When, "equal": equal}); err != nil {
			return err
		}
	}
	return nil
}
