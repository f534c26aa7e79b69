package normalize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// githubShapes gives the event that a body's keys imply, most specific first.
var githubShapes = []struct {
	name string
	keys []string
}{
	{"ping", []string{"zen"}},
	{"issue_comment", []string{"comment", "issue"}},
	{"pull_request_review_comment", []string{"comment", "pull_request"}},
	{"discussion_comment", []string{"comment", "discussion"}},
	{"commit_comment", []string{"comment"}},
	{"pull_request_review", []string{"review", "pull_request"}},
	{"pull_request_review_thread", []string{"thread", "pull_request"}},
	{"pull_request", []string{"pull_request"}},
	{"issues", []string{"issue"}},
	{"discussion", []string{"discussion"}},
	{"push", []string{"ref", "commits"}},
	{"deployment_status", []string{"deployment_status"}},
	{"deployment", []string{"deployment"}},
	{"workflow_run", []string{"workflow_run"}},
	{"page_build", []string{"build"}},
	{"status", []string{"sha", "state"}},
	{"create", []string{"ref_type", "master_branch"}},
	{"delete", []string{"ref_type"}},
	{"fork", []string{"forkee"}},
	{"star", []string{"starred_at"}},
}

// githubEnvelope lists the objects that any event may have.
var githubEnvelope = []string{"sender", "repository", "organization", "installation", "enterprise", "changes"}

// inferGitHubEvent stands in for the X-GitHub-Event header. Most events are
// named after the object that they are about.
func inferGitHubEvent(body gjson.Result) string {
	var keys []string
	var subject string
	for key, value := range body.ForEach {
		keys = append(keys, key.Str)
		if subject == "" && value.IsObject() && !slices.Contains(githubEnvelope, key.Str) {
			subject = key.Str
		}
	}
	for _, shape := range githubShapes {
		if !slices.ContainsFunc(shape.keys, func(key string) bool { return !slices.Contains(keys, key) }) {
			return shape.name
		}
	}
	return cmp.Or(subject, "event")
}

// describe says in a line what happened.
func (g github) describe() string {
	if g.isSecurity() {
		return g.describeSecurity()
	}
	get := func(paths ...string) string { return scalar(g.body, paths...) }
	who, action := get("sender.login"), words(g.action)
	title := get("issue.title", "pull_request.title", "discussion.title")
	subject := g.body.Get(gjson.Escape(g.name))
	switch g.name {
	case "issue_comment", "pull_request_review_comment", "discussion_comment", "commit_comment":
		verb := action + " a comment"
		// An edit reads like the comment, whose text it replaces.
		if g.action == "created" || g.action == "edited" || g.action == "" {
			verb = "commented"
		}
		return join(": ", join(" ", who, verb, labelled("on", quoted(title))), get("comment.body"))
	case "pull_request_review":
		return join(": ", join(" ", who, action, "a review", labelled("of", quoted(title)), bracketed(words(get("review.state")))), g.prose())
	case "issues", "pull_request", "discussion":
		if g.action == "closed" && g.body.Get("pull_request.merged").Bool() {
			action = "merged"
		}
		line := join(" ", who, cmp.Or(githubVerbs[g.action], action), words(strings.TrimSuffix(g.name, "s")), quoted(title),
			bracketed(cmp.Or(get("label.name", "assignee.login", "requested_reviewer.login"), words(get("reason")))))
		if g.action == "opened" || g.action == "created" || g.action == "edited" {
			return join(": ", line, g.prose())
		}
		return line
	case "push":
		return join(" ", who, g.describePush())
	case "create", "delete":
		return join(" ", who, g.name+"d", get("ref_type"), get("ref"))
	case "status":
		return join(": ", join(" ", "status", quoted(get("context")), runVerdict(get("state"))), get("description"))
	case "check_run", "check_suite", "workflow_run", "workflow_job", "deployment_status":
		return join(" ", words(g.name), quoted(cmp.Or(scalar(subject, "name", "app.name", "environment"), get("workflow.name"))),
			runVerdict(cmp.Or(scalar(subject, "conclusion", "state", "status"), g.action)),
			labelled("on", scalar(subject, "head_branch", "check_suite.head_branch")))
	case "ping":
		return "ping, the webhook is set up"
	}
	return join(" ", words(g.name), action, quoted(scalar(subject, "name", "title", "tag_name", "login")), labelled("by", who))
}

func (g github) describePush() string {
	ref := shortRef(scalar(g.body, "ref"))
	if g.body.Get("deleted").Bool() {
		return "deleted " + ref
	}
	verb := "pushed"
	if g.body.Get("forced").Bool() {
		verb = "force-pushed"
	}
	switch n := g.body.Get("commits.#").Int(); n {
	case 0:
	case 1:
		verb += " 1 commit to"
	default:
		verb += " " + strconv.FormatInt(n, 10) + " commits to"
	}
	headline, _, _ := strings.Cut(scalar(g.body, "head_commit.message"), "\n")
	return join(": ", verb+" "+ref, headline)
}

var githubVerbs = map[string]string{
	"synchronize": "pushed to", "review_requested": "requested a review of", "ready_for_review": "marked as ready",
}

// shortRef returns the name of a branch or a tag.
func shortRef(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
}

// runVerdict says how a check or a pipeline went, in the words that people choose as keywords.
func runVerdict(state string) string {
	switch state {
	case "success":
		return "succeeded"
	case "failure", "startup_failure":
		return "failed"
	}
	return words(state)
}
