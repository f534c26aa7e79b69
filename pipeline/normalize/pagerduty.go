package normalize

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// readPagerDuty takes a webhook of version 3.
func readPagerDuty(r *Request, body gjson.Result) ([]event.Event, error) {
	kind, data, actor := scalar(body, "event.event_type"), body.Get("event.data"), body.Get("event.agent")
	if kind == "pagey.ping" {
		return nil, nil
	}
	// A note or a responder is an object of its own, which names its incident.
	subject := scalar(data, "incident.id", "id")
	e := event.Event{ID: scalar(body, "event.id"), Kind: event.KindNotification, Conversation: subject}
	if scalar(actor, "type") == "user_reference" {
		e.Sender = event.Sender{ID: scalar(actor, "id"), Display: scalar(actor, "summary")}
		// The user of a workflow or an automation only started it, and wants to hear how it went.
		e.Sender.Self = r.Agent.is(e.Sender.ID, "") && !strings.HasSuffix(kind, ".completed") && !strings.HasSuffix(kind, ".terminated")
	}
	if status := pagerDutyStatus(kind, data); status != "" && subject != "" {
		// Even if the agent caused it, the change is part of the alert's life.
		e.Kind, e.Sender = event.KindTrigger, event.Sender{}
		e.Alert = &event.Alert{Key: subject, Status: status}
		e.Severity = pagerDutySeverity(data)
	}
	details := join(", ", scalar(data, "service.summary"), scalar(data, "priority.summary"), labelled("urgency", scalar(data, "urgency")))
	what := join(" ", words(strings.ReplaceAll(kind, ".", " ")), bracketed(details))
	e.Text = oneLine(join(": ", what, scalar(data, "title", "incident.summary", "summary"), scalar(data, "content", "message")))
	return from(body, e), nil
}

// pagerDutyStatus returns "" for a type that neither raises nor ends an incident.
func pagerDutyStatus(kind string, data gjson.Result) event.AlertStatus {
	switch kind {
	case "incident.triggered", "incident.reopened":
		return event.AlertFiring
	case "incident.escalated", "incident.priority_updated":
		if scalar(data, "status") != "resolved" {
			return event.AlertFiring
		}
	case "incident.resolved":
		return event.AlertResolved
	}
	return ""
}

// pagerDutySeverity goes by the priority, but an incident of high urgency wakes
// a person whatever its priority, so it is at least an error.
func pagerDutySeverity(data gjson.Result) event.Severity {
	priority := severityOf(scalar(data, "priority.summary"))
	switch urgency := scalar(data, "urgency"); {
	case urgency == "high" && priority == "":
		return event.SeverityCritical
	case urgency == "high" && priority != event.SeverityCritical:
		return event.SeverityError
	case urgency == "low" && priority == "":
		return event.SeverityWarning
	}
	return priority
}
