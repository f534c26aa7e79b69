package normalize

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var linearVerbs = map[string]string{"create": "created", "update": "updated", "remove": "removed"}

// readLinear takes a webhook about a change of an issue, a comment or any other entity.
func readLinear(r *Request, body gjson.Result) ([]event.Event, error) {
	kind, action, data, actor := scalar(body, "type"), scalar(body, "action"), body.Get("data"), body.Get("actor")
	e := event.Event{
		// The hash leaves out webhookTimestamp, which is the time of the attempt.
		ID:   cmp.Or(r.header("Linear-Delivery"), hash(body.Get("[type,action,createdAt,data,updatedFrom,notification,agentSession,agentActivity]").Raw)),
		Kind: event.KindNotification, Conversation: scalar(body, "data.issueId", "data.issue.id", "data.id", "agentSession.issue.id", "notification.issue.id"),
		Sender: event.Sender{ID: scalar(actor, "id"), Display: scalar(actor, "name"), Bot: cmp.Or(scalar(actor, "type"), "user") != "user"},
	}
	// A deadline that nears or passes is nobody's doing.
	e.Sender.Self = r.Agent.is(e.Sender.ID, "") && (kind != "IssueSLA" || action == "set")
	switch {
	case kind == "Comment" && scalar(data, "id") != "":
		e = linearComment(r.Agent, e, action, data)
	case kind == "Issue":
		e = linearIssue(r.Agent, e, action, body)
	case kind == "AgentSessionEvent":
		// Linear starts a session only with the agent that a person turned to.
		e.Kind, e.Addressed = event.KindMention, true
		e.Text = oneLine(join(": ", scalar(body, "agentSession.issue.identifier"),
			scalar(body, "agentActivity.content.body", "agentSession.comment.body", "agentSession.issue.title")))
	default:
		e.Text = summarize(join(" ", kind, cmp.Or(linearVerbs[action], action), quoted(scalar(data, "name"))), data)
	}
	return from(body, e), nil
}

// linearComment names a comment by its own id and not by the delivery's, which
// its edits and its delete could not know.
func linearComment(agent Agent, e event.Event, action string, comment gjson.Result) event.Event {
	text := scalar(comment, "body")
	e.ID = key("comment", scalar(comment, "id"))
	e.Text = oneLine(join(": ", scalar(comment, "issue.identifier"),
		join(" ", e.Sender.Display, "commented", labelled("on", quoted(scalar(comment, "issue.title")))), text))
	noteMention(&e, agent.Name, text, "")
	switch action {
	case "update":
		// A reaction is an update too, but leaves the time of the last edit unchanged.
		return editOfComment(e, scalar(comment, "editedAt", "updatedAt"), text)
	case "remove":
		return deleteOf(e)
	}
	return e
}

func linearIssue(agent Agent, e event.Event, action string, body gjson.Result) event.Event {
	issue, created := body.Get("data"), action == "create"
	var description string
	if before := body.Get("updatedFrom.description"); created || before.Exists() {
		description = scalar(issue, "description")
		noteMention(&e, agent.Name, description, before.Str)
	}
	if (created || body.Get("updatedFrom.assigneeId").Exists()) && agent.is(scalar(issue, "assigneeId", "assignee.id"), "") {
		e.Addressed = true
	}
	details := join(", ", scalar(issue, "state.name"), scalar(issue, "priorityLabel"), labelled("for", scalar(issue, "assignee.name")))
	line := join(" ", e.Sender.Display, cmp.Or(linearVerbs[action], action), "issue", quoted(scalar(issue, "title")), bracketed(details))
	e.Text = oneLine(join(": ", scalar(issue, "identifier"), line, description))
	return e
}
