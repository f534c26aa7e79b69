package normalize

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// alertCopyWindow tells a redelivery from a reminder, which lists an alert again
// in the very same words. It covers Alertmanager's retries, and at its default
// intervals no alert can resolve and fire again within it. Whether a later copy
// is news is for the pipeline to decide, by the alert's key.
const alertCopyWindow = 10 * time.Minute

// readAlertGroup takes a notification of Alertmanager or of Grafana, whose
// payload extends Alertmanager's. It gives one event for each alert.
func readAlertGroup(r *Request, body gjson.Result) ([]event.Event, error) {
	alerts := body.Get("alerts")
	if !alerts.IsArray() {
		return nil, errors.New("has no alerts")
	}
	group := newAlertGroup(r, body)
	events, err := each(alerts, group.alert)
	if err != nil {
		return nil, err
	}
	// The alerts that max_alerts cuts off are sent nowhere else.
	if cut := body.Get("truncatedAlerts").Int(); cut > 0 {
		name := scalar(body, "groupLabels.alertname", "commonLabels.alertname")
		e := event.Event{
			ID: key("truncated", hash(scalar(body, "groupKey")), group.status, strconv.FormatInt(cut, 10)), Kind: event.KindTrigger,
			Conversation: name, Severity: severityOf(scalar(body, "commonLabels.severity")),
			Text: oneLine(join(": ", name, fmt.Sprintf("%d more alerts were left out of this notification", cut))),
			Raw:  []byte("{" + join(",", `"truncatedAlerts":`+strconv.FormatInt(cut, 10), group.members) + "}"),
		}
		r.mayRecur(&e, alertCopyWindow)
		events = append(events, e)
	}
	return events, nil
}

// An alertGroup is what the alerts of one notification share.
type alertGroup struct {
	request     *Request
	org, status string
	// members is JSON that is added to each alert's raw, to say where it came from.
	members string
}

func newAlertGroup(r *Request, body gjson.Result) alertGroup {
	var members []string
	for _, name := range []string{"receiver", "groupKey", "externalURL", "orgId"} {
		// The bound keeps a small request from becoming gigabytes of copies.
		if value := body.Get(name).Raw; value != "" && len(value) <= maxKey {
			members = append(members, quoted(name)+":"+value)
		}
	}
	return alertGroup{r, clip(scalar(body, "orgId"), maxLabel), clip(scalar(body, "status"), maxLabel), join(",", members...)}
}

func (g alertGroup) alert(alert gjson.Result) ([]event.Event, error) {
	labels := map[string]string{}
	for name, value := range alert.Get("labels").ForEach {
		labels[name.Str] = value.String()
	}
	fingerprint := scalar(alert, "fingerprint")
	if fingerprint == "" && len(labels) == 0 {
		return nil, errors.New("has no fingerprint or labels")
	}
	// A fingerprint is a hash of the labels, which old versions do not send.
	name := key(g.org, cmp.Or(fingerprint, hash(fmt.Sprintf("%q", labels))))
	e := event.Event{
		Kind: event.KindTrigger, Conversation: labels["alertname"],
		Severity: severityOf(cmp.Or(labels["severity"], labels["priority"], labels["level"])),
		Alert:    &event.Alert{Key: name, Status: event.AlertFiring},
		Raw:      []byte(join(",", strings.TrimSuffix(alert.Raw, "}"), g.members) + "}"),
	}
	// The group is firing while any of its alerts is, so each alert's own status counts.
	episode := name + ":" + instant(scalar(alert, "startsAt"))
	if cmp.Or(scalar(alert, "status"), g.status) == "resolved" {
		e.Alert.Status = event.AlertResolved
		e.ID = episode + ":resolved:" + instant(scalar(alert, "endsAt"))
	} else {
		e.ID = episode + ":firing"
		g.request.mayRecur(&e, alertCopyWindow)
	}
	e.Text = alertText(e.Alert.Status, labels, alert.Get("annotations"))
	return []event.Event{e}, nil
}

// instant returns an RFC 3339 time in milliseconds, so that its zone does not
// change an id. Any other text stands for itself.
func instant(text string) string {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return strconv.FormatInt(t.UnixMilli(), 10)
	}
	return key(text)
}

// alertText ends with the labels, which say what the alert is about. The prose
// gives way to them if the text is too long.
func alertText(status event.AlertStatus, labels map[string]string, annotations gjson.Result) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if name != "alertname" && !strings.HasPrefix(name, "__") && !redact.IsCredential(name) {
			pairs = append(pairs, name+"="+labels[name])
		}
	}
	subject := bracketed(clip(oneLine(join(" ", pairs...)), maxSummary/2))
	prose := join(" - ", slices.Compact([]string{scalar(annotations, "summary"), scalar(annotations, "description", "message")})...)
	head := oneLine(join(": ", join(" ", labels["alertname"], string(status)), prose))
	return join(" ", clip(head, maxSummary-len(subject)-1), subject)
}
