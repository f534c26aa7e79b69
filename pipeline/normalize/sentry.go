package normalize

import (
	"cmp"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// sentryCopyWindow covers Sentry's three retries, five minutes apart. It names
// no delivery, and an issue that is resolved twice can have the same body twice.
const sentryCopyWindow = 20 * time.Minute

var sentryIssueStatus = map[string]event.AlertStatus{
	"created": event.AlertFiring, "unresolved": event.AlertFiring,
	"resolved": event.AlertResolved, "archived": event.AlertResolved, "ignored": event.AlertResolved,
}

// sentryCredential also removes the grant that comes with a new installation,
// at data.installation.code.
func sentryCredential(m redact.Member) bool {
	return anyCredential(m) || m.Name == "code" && m.Depth == 3
}

// readSentry takes a webhook of Sentry's integration platform. What it is about
// is read from the body, because the header that names it is not signed.
func readSentry(r *Request, body gjson.Result) ([]event.Event, error) {
	action, data := scalar(body, "action"), body.Get("data")
	if action == "" || !data.IsObject() {
		return nil, errors.New("has no action and data")
	}
	var e event.Event
	switch {
	case data.Get("event").IsObject():
		e = sentryError(data.Get("event"), scalar(data, "triggered_rule"))
	case data.Get("error").IsObject():
		e = sentryError(data.Get("error"), "")
	case data.Get("issue").IsObject():
		e = sentryIssue(action, data.Get("issue"))
	case data.Get("metric_alert").IsObject():
		e = sentryMetric(action, data)
	default:
		e.Conversation = unlessEmpty("issue:%s", scalar(data, "issue_id"))
		e.Text = oneLine(join(": ", join(" ", words(r.header("Sentry-Hook-Resource")), action), scalar(data, "comment")))
	}
	e.Kind = event.KindNotification
	if e.Alert != nil {
		e.Kind = event.KindTrigger
		// An alert that names nothing could not be told from any other.
		e.Alert.Key = cmp.Or(e.Conversation, hash(data.Raw))
	}
	if e.ID == "" {
		e.ID = hash(body.Raw)
		r.mayRecur(&e, sentryCopyWindow)
	}
	return from(body, e), nil
}

// sentryError reads one error, or the alert that a rule raised for it. It has
// its issue's key, so that resolving the issue resolves it.
func sentryError(failure gjson.Result, rule string) event.Event {
	e := event.Event{
		Conversation: unlessEmpty("issue:%s", scalar(failure, "issue_id")),
		Severity:     severityOf(scalar(failure, "level")), Alert: &event.Alert{Status: event.AlertFiring},
		Text: oneLine(join(": ", rule, join(" ", scalar(failure, "title", "message"), labelled("in", scalar(failure, "culprit"))))),
	}
	if id := scalar(failure, "event_id"); id != "" {
		e.ID = key(id, rule)
	}
	return e
}

func sentryIssue(action string, issue gjson.Result) event.Event {
	e := event.Event{
		Conversation: unlessEmpty("issue:%s", scalar(issue, "id")),
		Text:         oneLine(join(": ", "issue "+action, join(" ", scalar(issue, "title"), labelled("in", scalar(issue, "culprit"))))),
	}
	if status, changes := sentryIssueStatus[action]; changes {
		e.Severity, e.Alert = severityOf(scalar(issue, "level")), &event.Alert{Status: status}
	}
	return e
}

// sentryMetric reads a metric alert, whose action is its severity or "resolved".
func sentryMetric(action string, data gjson.Result) event.Event {
	e := event.Event{
		Conversation: unlessEmpty("metric:%s", scalar(data, "metric_alert.id")),
		Severity:     severityOf(action), Alert: &event.Alert{Status: event.AlertFiring},
		Text: oneLine(join(": ", "metric alert "+action, join(" - ", scalar(data, "description_title"), scalar(data, "description_text")))),
	}
	if action == "resolved" {
		e.Alert.Status = event.AlertResolved
	}
	return e
}
