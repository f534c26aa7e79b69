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
func readGitHub(r *Request) ([]event.Event, error) {
	body, err := parseJSONOrForm(r.Body)
	if err != nil {
		return nil, err
	}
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
		Sender: event.Sender{ID: scalar(sender, "login"), Self: g.isAgent(sender), Bot: scalar(sender, "type") == "Bot"},
	}
	e.Text = oneLine(join(": ", e.Conversation, g.describe()))
	if comment := g.body.Get("comment"); scalar(comment, "id") != "" {
		return g.comment(e, comment)
	}
	switch g.action {
	case "opened", "created", "submitted":
		g.noteMention(&e, g.prose())
	case "edited":
		// An edit addresses the agent only by adding a mention.
		if old := g.body.Get("changes.body.from"); old.Exists() && !g.mentioned(old.Str) {
			g.noteMention(&e, g.prose())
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
	id := func(number string) string { return key(g.name, number) }
	delivery := e.ID
	e.ID = id(scalar(comment, "id"))
	if parent := scalar(comment, "in_reply_to_id", "parent_id"); parent != "" {
		e.Target = id(parent)
	}
	switch g.action {
	case "created", "":
		g.noteMention(&e, scalar(comment, "body"))
	case "edited":
		g.noteMention(&e, scalar(comment, "body"))
		// The text is cut short, so the hash of the whole tells edits apart.
		return editOf(e, hash(scalar(comment, "updated_at") + scalar(comment, "body"))[:8])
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

func (g github) noteMention(e *event.Event, markdown string) {
	if g.mentioned(markdown) {
		e.Kind, e.Addressed = event.KindMention, true
	}
}

func (g github) mentioned(markdown string) bool { return markdownMentions(markdown, g.handle()) }
