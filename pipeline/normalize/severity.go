package normalize

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "")

// severityOf reads a monitor's word for a level or a priority. It returns "" for
// one that it does not know, which leaves the judgement to the event's text.
func severityOf(level string) event.Severity {
	switch strings.ToLower(withoutSeparators.Replace(level)) {
	case "critical", "crit", "fatal", "emergency", "disaster", "page", "p0", "p1", "sev0", "sev1":
		return event.SeverityCritical
	case "error", "err", "high", "major", "p2", "sev2":
		return event.SeverityError
	case "warning", "warn", "medium", "minor", "ticket", "p3", "sev3":
		return event.SeverityWarning
	case "info", "informational", "notice", "debug", "none", "low", "p4", "p5", "sev4", "sev5":
		return event.SeverityInfo
	}
	return ""
}
