package alerts

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/alertgroup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// membersOf returns the alerts of an event that is a group of them, or nil.
func membersOf(f *decide.Facts) []alertgroup.Member {
	if !f.Reading().AlertGroup || hasKey(f) {
		return nil
	}
	return alertgroup.Members(f.Event)
}

// followGroup follows each alert of a group that came as one event. The event gets the
// score and the news of the most important alert that has any. It is noted how many of
// the members must be shown to cover all of the news, so that its turn can leave out the rest.
func (a *Alerts) followGroup(f *decide.Facts, members []alertgroup.Member) news {
	groupNews, shown := noAlert, 0
	for i := range members {
		e := &members[i].Event
		member := decide.Facts{Policy: f.Policy, Clock: f.Clock, Names: f.Names, Event: e, Analysis: analysis.Of(e), History: new(work.History)}
		salience.Weigh(&member)
		importance.Weigh(&member)
		n := a.follow(&member)
		if !n.isTold() {
			if shown == 0 {
				groupNews = max(groupNews, n)
			}
			continue
		}
		if own := member.Terms; shown == 0 || own.Importance+own.Keyword > f.Terms.Importance+f.Terms.Keyword {
			groupNews = n
			f.Terms.Importance, f.Terms.Keyword = own.Importance, own.Keyword
		}
		shown = i + 1
	}
	if shown > 0 {
		f.History.NoteFigure(event.RuleGroupChanged, uint32(shown))
	}
	return groupNews
}
