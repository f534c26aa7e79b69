package event

import (
	"encoding/json"
	"strings"
)

// Severity says how serious the sender takes an event to be. The zero value
// means that the sender does not say.
type Severity string

// The severities, least serious first.
const (
	SeverityInfo     Severity = "info"
	SeverityWarning  Severity = "warning"
	SeverityError    Severity = "error"
	SeverityCritical Severity = "critical"
)

// UnmarshalJSON reads a severity in any letter case, and any other value as no
// severity. Contract 0.1 ignores unknown fields, so a sender may have a severity
// field of its own, which must not cost it the event.
func (s *Severity) UnmarshalJSON(data []byte) error {
	var name string
	_ = json.Unmarshal(data, &name) // A value of another type leaves name empty.
	switch severity := Severity(strings.ToLower(name)); severity {
	case SeverityInfo, SeverityWarning, SeverityError, SeverityCritical:
		*s = severity
	default:
		*s = ""
	}
	return nil
}

// An Alert names the condition that an event reports on, such as one host's
// full disk. The zero value means the same as no alert.
type Alert struct {
	Key    string      `json:"key"` // the same in every event about the condition
	Status AlertStatus `json:"status"`
}

// AlertStatus says whether an alert's condition still holds.
type AlertStatus string

// The statuses of an alert.
const (
	AlertFiring   AlertStatus = "firing"
	AlertResolved AlertStatus = "resolved"
)

// UnmarshalJSON reads an alert with a key and a known status, in any letter case.
// Any other value is a sender's own field of the same name, and is read as the
// zero Alert, for the reason given at [Severity.UnmarshalJSON].
func (a *Alert) UnmarshalJSON(data []byte) error {
	var fields struct{ Key, Status string }
	_ = json.Unmarshal(data, &fields) // A value of another type leaves its field empty.
	status := AlertStatus(strings.ToLower(fields.Status))
	*a = Alert{}
	if fields.Key != "" && (status == AlertFiring || status == AlertResolved) {
		*a = Alert{Key: fields.Key, Status: status}
	}
	return nil
}
