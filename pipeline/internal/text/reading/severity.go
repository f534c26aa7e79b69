package reading

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
)

// judge sets the severity and status. The event's own fields outrank its payload,
// the payload outranks the text, and a stated level outranks what words suggest.
func (r *Reading) judge(e *event.Event, fields *payload, said outcome, level Severity, bulk bulkness) {
	// A real notice, such as that of a failed payment, may have the footer of bulk
	// mail. It gives itself away by naming its failure at the start.
	r.Bulk = bulk == surelyBulk || bulk != notBulk && !said.leads
	if r.Bulk {
		said = outcome{}
	}
	r.Severity, r.Status = said.severity, said.status

	status := cmp.Or(statusOf(e.Alert), fields.status)
	if status != NoStatus {
		r.Status = status
	} else if r.Status == NoStatus && fields.succeeded {
		r.Severity, r.Status = Info, Resolved
	}
	if status == Firing {
		r.Severity = max(r.Severity, Error)
	}
	if stated := cmp.Or(severities[e.Severity], fields.level, level); stated != Unknown {
		r.Severity, r.Stated = stated, true
		if stated == Info && status == NoStatus && r.Status == Firing {
			r.Status = NoStatus
		} else if stated > Info && status == NoStatus && !said.recovered {
			r.Status = Firing
		}
	}
	if r.Status == Resolved {
		r.Severity = Info
	}
	r.Bulk = r.Bulk && r.Status != Firing
	r.Advert = r.Bulk && bulk > hasFooter
	r.Keyword = said.keyword && r.Severity != Info
}

var severities = map[event.Severity]Severity{
	event.SeverityInfo: Info, event.SeverityWarning: Warning, event.SeverityError: Error, event.SeverityCritical: Critical,
}

func statusOf(alert *event.Alert) Status {
	switch {
	case alert == nil:
	case alert.Status == event.AlertFiring:
		return Firing
	case alert.Status == event.AlertResolved:
		return Resolved
	}
	return NoStatus
}

// reportsProgress reports whether a short text says that a job is queued or under way.
func (t *text) reportsProgress() bool {
	const longest = 16
	if len(t.tokens) > longest {
		return false
	}
	job := false
	for i := range t.tokens {
		if job && t.at(i).Is(lexicon.Progress) {
			return true
		}
		job = job || t.at(i).Is(lexicon.Job)
	}
	return false
}
