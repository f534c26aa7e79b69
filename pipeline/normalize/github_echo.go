package normalize

import "slices"

var (
	// githubRuns lists the events in which a machine says how its work goes.
	githubRuns = []string{
		"check_run", "check_suite", "workflow_run", "workflow_job", "status", "deployment_status", "deployment_protection_rule",
		"page_build", "merge_group", "repository_import",
	}
	// githubOwnActions lists the actions on a run or a security alert that are the sender's own. Closing an
	// alert is left out, since the pipeline must see that in order to tell of the alert's return.
	githubOwnActions = []string{"rerequested", "requested_action", "assigned", "unassigned", "published"}
)

// isEcho reports whether the event is something that the agent said or did. The sender of
// a machine's verdict is only whoever set the machine off, and wants to hear how it went.
func (g github) isEcho() bool {
	switch {
	case !g.isAgent(g.body.Get("sender")):
		return false
	case g.name == "check_run" && g.handle() != "" && scalar(g.body, "check_run.app.slug") == g.handle():
		return true // The agent is the app that runs the check.
	case slices.Contains(githubRuns, g.name) || g.isSecurity():
		return slices.Contains(githubOwnActions, g.action)
	case g.action == "dequeued" || g.action == "auto_merge_disabled":
		return slices.Contains([]string{"", "manual", "manually disabled by user"}, words(scalar(g.body, "reason")))
	}
	return g.name != "deployment_review" || g.action != "requested"
}
