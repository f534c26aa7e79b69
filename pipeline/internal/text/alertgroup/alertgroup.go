// Package alertgroup reads a notification of Alertmanager or Grafana that has arrived as
// one event, as it does through OpenHuman or as plain JSON. Such a notification lists every
// alert of its group each time that one of them changes.
package alertgroup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// maxTextBytes is the length past which a narrowed group's text only counts its further alerts.
const maxTextBytes = 4096

// A Member is one alert of a group.
type Member struct {
	Event event.Event // as the format "alertmanager" gives it

	json      string
	changedAt time.Time // when it started or, if it is resolved, when it ended
}

// Members returns the alerts of a group, the most recently changed first. It returns
// nil for an event that is no group.
func Members(e *event.Event) []Member {
	members, _ := read(e)
	return members
}

// read also returns the group's list of alerts, with its position in the event's raw.
func read(e *event.Event) (members []Member, list gjson.Result) {
	body, list := []byte(e.Raw), gjson.GetBytes(e.Raw, "alerts")
	if !list.Exists() {
		body, list = []byte(gjson.GetBytes(e.Raw, "payload").Raw), gjson.GetBytes(e.Raw, "payload.alerts")
	}
	events, err := normalize.Events(normalize.Request{Format: "alertmanager", Source: e.Source, Body: body})
	alerts := list.Array()
	if err != nil || len(events) < len(alerts) {
		return nil, list
	}
	// Of alerts that changed together, the one that is listed last is likeliest to be new.
	for i, alert := range slices.Backward(alerts) {
		field := "startsAt"
		if events[i].Alert.Status == event.AlertResolved {
			field = "endsAt"
		}
		members = append(members, Member{events[i], alert.Raw, alert.Get(field).Time()})
	}
	slices.SortStableFunc(members, func(a, b Member) int { return b.changedAt.Compare(a.changedAt) })
	return members, list
}

// Narrow leaves in a group only the first n of its [Members], and counts the others as
// unchanged. It makes the event's text say what those n alerts do.
func Narrow(e *event.Event, n int) {
	members, list := read(e)
	if n <= 0 || n > len(members) {
		return
	}
	e.Text = describe(members[:n])
	unchanged := len(members) - n
	if unchanged == 0 {
		return
	}
	e.Text += fmt.Sprintf("; %d more unchanged", unchanged)
	kept := make([]string, n)
	for i := range kept {
		kept[i] = members[i].json
	}
	narrowed := fmt.Appendf(nil, `[%s],"unchangedAlerts":%d`, strings.Join(kept, ","), unchanged)
	e.Raw = slices.Concat(e.Raw[:list.Index], narrowed, e.Raw[list.Index+len(list.Raw):])
}

func describe(members []Member) string {
	var texts []string
	size := 0
	for i := range members {
		if size > maxTextBytes {
			texts = append(texts, fmt.Sprintf("%d more changed", len(members)-i))
			break
		}
		texts = append(texts, members[i].Event.Text)
		size += len(members[i].Event.Text)
	}
	return strings.Join(texts, "; ")
}
