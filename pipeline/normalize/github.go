package normalize

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// github reads one webhook delivery.
type github struct {
	agent        Agent
	body         gjson.Result
	name, action string
}

// readGitHub takes a webhook of either content type, JSON or form.
func readGitHub(r *Request, body gjson.Result) ([]event.Event, error) {
	g := github{agent: r.Agent, body: body, name: r.header("X-GitHub-Event"), action: scalar(body, "action")}
	switch {
	case !body.IsObject():
		return nil, errors.New("is not an object")
	case scalar(body, "sender.login", "repository.full_name", "organization.login", "installation.id", "zen", "action") == "" && g.name == "":
		return nil, errors.New("has no sender or repository")
	}
	if g.name == "" {
		g.name = inferGitHubEvent(body)
	}
	return from(body, g.event(cmp.Or(r.header("X-GitHub-Delivery"), hash(body.Raw)))), nil
}

func (g github) event(delivery string) event.Event {
	sender := g.body.Get("sender")
	e := event.Event{
		ID: delivery, Kind: event.KindNotification, Conversation: g.conversation(),
		Sender: event.Sender{ID: scalar(sender, "login"), Self: g.isEcho(), Bot: scalar(sender, "type") == "Bot"},
	}
	e.Text = oneLine(join(": ", e.Conversation, g.describe()))
	g.noteSecurityAlert(&e)
	if comment := g.body.Get("comment"); scalar(comment, "id") != "" {
		return g.comment(e, comment)
	}
	switch g.action {
	case "opened", "created", "submitted":
		noteMention(&e, g.handle(), g.prose(), "")
	case "edited":
		if before := g.body.Get("changes.body.from"); before.Exists() {
			noteMention(&e, g.handle(), g.prose(), before.Str)
		}
	case "assigned":
		e.Addressed = g.isAgent(g.body.Get("assignee"))
	case "review_requested":
		e.Addressed = g.isAgent(g.body.Get("requested_reviewer"))
	}
	return e
}

// comment names a comment by its own id and not by the delivery's, which its
// edits and its delete could not know.
func (g github) comment(e event.Event, comment gjson.Result) event.Event {
	delivery, text := e.ID, scalar(comment, "body")
	e.ID = key(g.name, scalar(comment, "id"))
	if parent := scalar(comment, "in_reply_to_id", "parent_id"); parent != "" {
		e.Target = key(g.name, parent)
	}
	switch g.action {
	case "created", "":
		noteMention(&e, g.handle(), text, "")
	case "edited":
		noteMention(&e, g.handle(), text, "")
		return editOfComment(e, scalar(comment, "updated_at"), text)
	case "deleted":
		return deleteOf(e)
	default:
		e.ID, e.Target = delivery, e.ID
	}
	return e
}

// conversation is an issue, pull request or discussion, or else its repository.
func (g github) conversation() string {
	place := scalar(g.body, "repository.full_name", "organization.login")
	if number := scalar(g.body, "issue.number", "pull_request.number", "discussion.number"); number != "" {
		return place + "#" + number
	}
	return place
}

// prose returns what the sender wrote, if the event is about that.
func (g github) prose() string {
	if g.name == "pull_request_review" {
		return scalar(g.body, "review.body")
	}
	return scalar(g.body, "issue.body", "pull_request.body", "discussion.body")
}

// handle is the agent's login. An app's has a suffix that mentions leave out.
func (g github) handle() string {
	return strings.TrimSuffix(cmp.Or(g.agent.Name, g.agent.ID), "[bot]")
}

func (g github) isAgent(user gjson.Result) bool {
	login := scalar(user, "login")
	return g.agent.is(scalar(user, "id"), "") || g.agent.is(login, "") ||
		login != "" && strings.EqualFold(strings.TrimSuffix(login, "[bot]"), g.handle())
}
