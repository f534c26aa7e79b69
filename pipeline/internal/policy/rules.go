package policy

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

// A Rule is a [config.Rule], ready to match.
type Rule struct {
	Name         event.Rule
	When, Unless pattern.Pattern
	Then         config.Action
}

// An Inhibition is a [config.Inhibition], ready to match.
type Inhibition struct {
	Name        event.Rule
	While, When pattern.Pattern
	Equal       []pattern.Path
	ForMS       int64
}

// compileRules takes rules that have been validated, so none of their paths can fail.
func (p *Policy) compileRules() {
	compile := func(paths config.Pattern) pattern.Pattern {
		compiled, _ := pattern.New(paths)
		return compiled
	}
	for _, r := range p.Attention.Rules {
		p.Rules = append(p.Rules, Rule{event.OwnerRule(r.Name), compile(r.When), compile(r.Unless), r.Then})
	}
	for _, r := range p.Attention.Inhibit {
		inhibition := Inhibition{Name: event.OwnerRule(r.Name), While: compile(r.While), When: compile(r.When), ForMS: work.Wait(r.ForMS)}
		for _, name := range r.Equal {
			path, _ := pattern.NewPath(name)
			inhibition.Equal = append(inhibition.Equal, path)
		}
		p.Inhibitions = append(p.Inhibitions, inhibition)
	}
}
