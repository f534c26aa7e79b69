package normalize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// gitlab reads one webhook delivery.
type gitlab struct {
	agent Agent
	// object is what the event is about, such as an issue or a note.
	body, object gjson.Result
	kind, action string
}

func readGitLab(r *Request, body gjson.Result) ([]event.Event, error) {
	g := gitlab{
		agent: r.Agent, body: body, object: body.Get("object_attributes"),
		kind: scalar(body, "object_kind", "event_name"), action: scalar(body, "object_attributes.action", "action"),
	}
	if g.kind == "" {
		return nil, errors.New("has no object_kind")
	}
	// X-Gitlab-Event-UUID will not do, because chained hooks share it.
	e := event.Event{ID: r.header("webhook-id", "Idempotency-Key"), Kind: event.KindNotification, Conversation: g.conversation()}
	e.Sender = event.Sender{ID: scalar(body, "user.username", "user_username"), Display: scalar(body, "user.name", "user_name")}
	// The user of a pipeline or a job only started it, and wants to hear how it went.
	e.Sender.Self = g.status() == "" && g.isAgent(scalar(body, "user.id", "user_id"), e.Sender.ID)
	e.Text = oneLine(join(": ", e.Conversation, g.describe(e.Sender.ID)))
	if g.kind == "note" && scalar(g.object, "id") != "" {
		return from(body, g.note(e)), nil
	}
	e.ID = cmp.Or(e.ID, hash(body.Raw))
	g.address(&e)
	return from(body, e), nil
}

func (g gitlab) isAgent(id, username string) bool {
	return g.agent.is(id, "") || g.agent.is(username, username)
}

func (g gitlab) handle() string { return cmp.Or(g.agent.Name, g.agent.ID) }

// conversation is an issue or a merge request, which GitLab numbers apart, or
// else the project.
func (g gitlab) conversation() string {
	project := scalar(g.body, "project.path_with_namespace", "path_with_namespace")
	switch g.kind {
	case "issue", "work_item":
		return project + unlessEmpty("#%s", scalar(g.object, "iid"))
	case "merge_request":
		return project + unlessEmpty("!%s", scalar(g.object, "iid"))
	}
	return project + cmp.Or(unlessEmpty("#%s", scalar(g.body, "issue.iid")), unlessEmpty("!%s", scalar(g.body, "merge_request.iid")))
}

// note names a comment by its own id and not by the delivery's, which its edits
// could not know.
func (g gitlab) note(e event.Event) event.Event {
	text := scalar(g.object, "note")
	e.ID = key("note", scalar(g.object, "id"))
	// GitLab's own notes, such as "assigned to @al", only look like mentions.
	if !g.object.Get("system").Bool() {
		noteMention(&e, g.handle(), text, "")
	}
	if g.action == "update" {
		return editOfComment(e, scalar(g.object, "updated_at"), text)
	}
	return e
}

// address marks an event that newly mentions, assigns or asks the agent.
func (g gitlab) address(e *event.Event) {
	if before := g.body.Get("changes.description.previous"); g.action == "open" || before.Exists() {
		noteMention(e, g.handle(), scalar(g.object, "description"), before.Str)
	}
	lists := func(path string) bool {
		return slices.ContainsFunc(g.body.Get(path).Array(), func(user gjson.Result) bool {
			return g.isAgent(scalar(user, "id"), scalar(user, "username"))
		})
	}
	for _, role := range []string{"assignees", "reviewers"} {
		if g.action == "open" && lists(role) || lists("changes."+role+".current") && !lists("changes."+role+".previous") {
			e.Addressed = true
		}
	}
}

// status returns how a pipeline, a job or a deployment went, and otherwise "".
func (g gitlab) status() string {
	if !slices.Contains([]string{"pipeline", "build", "deployment"}, g.kind) {
		return ""
	}
	return runVerdict(scalar(g.body, "object_attributes.status", "build_status", "status"))
}

var gitlabVerbs = map[string]string{
	"open": "opened", "close": "closed", "reopen": "reopened", "update": "updated", "merge": "merged",
	"create": "created", "delete": "deleted", "approval": "approved", "unapproval": "unapproved",
}

// describe says in a line what happened.
func (g gitlab) describe(who string) string {
	get := func(paths ...string) string { return scalar(g.body, paths...) }
	ref := shortRef(get("object_attributes.ref", "ref"))
	switch {
	case g.kind == "note":
		verb := "commented"
		if g.object.Get("internal").Bool() {
			verb = "commented internally"
		}
		return join(": ", join(" ", who, verb, labelled("on", quoted(get("issue.title", "merge_request.title", "commit.title", "snippet.title")))), get("object_attributes.note"))
	case g.kind == "push" || g.kind == "tag_push":
		if strings.Trim(get("after"), "0") == "" {
			return join(" ", who, "deleted", ref)
		}
		headline, _, _ := strings.Cut(get("commits.@reverse.0.message"), "\n")
		if n := g.body.Get("total_commits_count").Int(); n > 1 {
			ref = fmt.Sprintf("%d commits to %s", n, ref)
		}
		return join(": ", join(" ", who, "pushed", ref), headline)
	case g.kind == "vulnerability":
		details := join(", ", scalar(g.object, "severity"), scalar(g.object, `identifiers.#(name%"CVE-*").name`))
		return join(" ", "security: vulnerability", scalar(g.object, "state"), quoted(scalar(g.object, "title")), bracketed(details))
	case g.status() != "":
		return join(" ", g.kind, quoted(get("build_name", "environment", "object_attributes.name")), g.status(), labelled("on", ref))
	}
	line := join(" ", who, cmp.Or(gitlabVerbs[g.action], words(g.action)), words(g.kind), quoted(get("object_attributes.title", "name")))
	if g.action == "open" || g.body.Get("changes.description").Exists() {
		return join(": ", line, get("object_attributes.description"))
	}
	return line
}
