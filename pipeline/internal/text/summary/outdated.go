package summary

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// The lines of a digest are in order of notability and not of time. So when a turn has both
// the firing of an alert and its recovery, the one that no longer holds is tagged.

// An alertID is what a firing and its recovery have in common. Without a key it is strict,
// since a failure that is wrongly shown as resolved would be ignored: the success of
// another job, or one that another sender reports, ends nothing.
type alertID struct {
	source, key, sender     string
	subject, job, firstWord uint64
}

func alertOf(e *event.Event, r *reading.Reading) alertID {
	if e.Alert != nil && e.Alert.Key != "" {
		return alertID{source: e.Source, key: e.Alert.Key}
	}
	return alertID{source: e.Source, sender: e.Sender.ID, subject: r.Subject, job: r.Job, firstWord: r.Topic.First}
}

// tagOutdated takes the group of each event, in order of arrival. It returns a copy in which
// those are tagged whose alert has another status by the end, and reports whether there are any.
func tagOutdated(singles []*group) (tagged []*group, found bool) {
	tagged = slices.Clone(singles)
	latest := map[alertID][]*group{} // the last word on each topic
	for i, g := range slices.Backward(singles) {
		if g.status == reading.NoStatus {
			continue
		}
		later := latest[g.alert]
		at := slices.IndexFunc(later, func(last *group) bool { return g.alert.key != "" || last.topic.Covers(g.topic) })
		if at < 0 {
			latest[g.alert] = append(later, g)
		} else if later[at].status != g.status {
			tagged[i], found = asOutdated(*g), true
		}
	}
	return tagged, found
}

func asOutdated(g group) *group {
	tags := " [later resolved]"
	if g.status == reading.Resolved {
		tags = " [later firing]"
	}
	if others, found := strings.CutSuffix(g.tags, "]"); found {
		tags = others + ", " + strings.TrimPrefix(tags, " [")
	}
	g.leastBytes += size(tags) - size(g.tags)
	g.tags, g.outdated = tags, true
	return &g
}
