package normalize

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// githubAlertStatus has the actions that raise or end a security alert.
var githubAlertStatus = map[string]event.AlertStatus{
	"created": event.AlertFiring, "create": event.AlertFiring, "reintroduced": event.AlertFiring, "publicly_leaked": event.AlertFiring,
	"reopened": event.AlertFiring, "reopen": event.AlertFiring, "auto_reopened": event.AlertFiring, "reopened_by_user": event.AlertFiring,
	"appeared_in_branch": event.AlertFiring,

	"fixed": event.AlertResolved, "resolved": event.AlertResolved, "resolve": event.AlertResolved, "closed_by_user": event.AlertResolved,
	"dismissed": event.AlertResolved, "dismiss": event.AlertResolved, "auto_dismissed": event.AlertResolved,
}

// isSecurity reports whether the event is about an advisory, or an alert of Dependabot or a scanner.
func (g github) isSecurity() bool {
	return firstOf(g.body, "alert", "security_advisory", "repository_advisory").IsObject()
}

// describeSecurity has the word "security", the level and the CVE id, by which rules pick such events out.
func (g github) describeSecurity() string {
	subject := firstOf(g.body, "alert.security_advisory", "alert.rule", "alert", "security_advisory", "repository_advisory")
	what := words(g.name)
	if !strings.Contains(what, "security") {
		what = "security: " + what
	}
	details := join(", ", g.securityLevel(),
		scalar(subject, "cve_id", `identifiers.#(type=="CVE").value`, "external_identifier"), scalar(subject, "ghsa_id"),
		scalar(g.body, "alert.dependency.package.name", "alert.affected_package_name", "alert.most_recent_instance.location.path"))
	return join(" ", what, words(g.action), quoted(scalar(subject, "summary", "description", "secret_type_display_name", "secret_type")),
		bracketed(details), labelled("by", scalar(g.body, "sender.login")))
}

func (g github) securityLevel() string {
	return scalar(g.body, "alert.security_advisory.severity", "alert.security_vulnerability.severity", "alert.rule.security_severity_level",
		"alert.rule.severity", "alert.severity", "security_advisory.severity", "repository_advisory.severity")
}

// noteSecurityAlert gives an alert its key, since the texts of two may differ only in their numbers.
func (g github) noteSecurityAlert(e *event.Event) {
	status, number := githubAlertStatus[g.action], scalar(g.body, "alert.number", "alert.id")
	if status == "" || number == "" {
		return
	}
	// The places where a secret was found are events of their own, about the same alert.
	e.Alert = &event.Alert{Key: key(e.Conversation, strings.TrimSuffix(g.name, "_location"), number), Status: status}
	switch {
	case g.action == "publicly_leaked":
		e.Severity = event.SeverityCritical
	case scalar(g.body, "alert.secret_type") != "": // GitHub gives a leaked secret no level.
		e.Severity = event.SeverityError
	default:
		e.Severity = severityOf(g.securityLevel())
	}
}
