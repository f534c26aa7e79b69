package source

import "github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"

// A rule maps some kinds of record to a type and a severity, or with neither
// skips them. The first rule that fits decides.
type rule struct {
	kinds []string
	// when is a "key=value" that the record's data must hold, or a key that it must
	// have, or empty.
	when                string
	eventType, severity string
}

// mapping is the table in docs/hub.md, which a test compares with it.
var mapping = map[string][]rule{
	eventlog.Dispatcher: {
		{[]string{"run_start", "run_resume"}, "", eventlog.RunStarted, eventlog.Info},
		{[]string{"start"}, "", eventlog.Started, eventlog.Info},
		{[]string{"done"}, "", eventlog.Completed, eventlog.Info},
		{[]string{"fail", "stale_running"}, "", eventlog.Failed, eventlog.Warning},
		{[]string{"block", "escalate"}, "", eventlog.Blocked, eventlog.Critical},
		{[]string{"run_end"}, "run_status=success", eventlog.RunEnded, eventlog.Info},
		{[]string{"run_end"}, "run_status=failed", eventlog.RunEnded, eventlog.Critical},
		{[]string{"run_end"}, "", eventlog.RunEnded, eventlog.Warning},
		{kinds: []string{"replan", "checkpoint.tick", "dry_run"}},
	},
	eventlog.Kanban: {
		{[]string{"claimed"}, "", eventlog.Started, eventlog.Info},
		{[]string{"completed"}, "", eventlog.Completed, eventlog.Info},
		{[]string{"blocked"}, "status", eventlog.Parked, eventlog.Info},
		{[]string{"blocked", "block_loop_detected", "gave_up", "spawn_auto_blocked"}, "", eventlog.Blocked, eventlog.Critical},
		{[]string{"skipped_nonspawnable"}, "", eventlog.Blocked, eventlog.Warning},
		{[]string{"reclaimed"}, "manual=true", eventlog.Failed, eventlog.Info},
		{[]string{"crashed", "protocol_violation", "timed_out", "spawn_failed", "stale", "reclaimed", "reconciled"}, "", eventlog.Failed, eventlog.Warning},
		{kinds: []string{"dependency_wait", "rate_limited", "scheduled", "respawn_guarded", "claim_rejected"}},
		{kinds: []string{"review_requested", "changes_requested", "review_reopened", "pr_acceptance", "completion_blocked_hallucination", "suspected_hallucinated_references"}},
		{kinds: []string{"created", "promoted", "ready", "promoted_manual", "unblocked", "status", "archived", "specified", "decomposed", "descendant_invalidated"}},
		{kinds: []string{"assigned", "edited", "reprioritized", "priority", "commented", "linked", "unlinked", "attached", "attachment_removed", "model_override_set", "reasoning_effort_set"}},
		{kinds: []string{"spawned", "worker_registered", "terminal_worker_reaped", "heartbeat", "claim_extended", "reclaim_deferred", "archive_worker_termination"}},
	},
	eventlog.Agent: {
		{[]string{"true"}, "", eventlog.Completed, eventlog.Info},
		{[]string{"false"}, "", eventlog.Failed, eventlog.Warning},
	},
}
