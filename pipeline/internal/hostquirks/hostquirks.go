// Package hostquirks holds all that the engine knows about one particular host.
// OpenHuman's events and answers carry a few meanings that the contract has no
// field for, and the functions here recognise them.
package hostquirks

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// OutageWaitMS is how long to leave OpenHuman alone after it reports an outage.
// It is the longest wait that OpenHuman itself asks for.
const OutageWaitMS = 15 * 60_000

// IsPinned reports whether an event comes from a pinned source: one whose events
// OpenHuman gives straight to an agent, without judging them first.
//
// OpenHuman remembers the result of a pinned turn by the turn's id, and does not
// run that id again. It also runs the pinned parts of a mixed turn separately, so
// sending such a turn under a new id would repeat the parts that had finished.
func IsPinned(e *event.Event) bool {
	// The kind alone would not do, since any webhook's payload may have such a field.
	return bytes.Contains(e.Raw, []byte(`"external"`)) &&
		gjson.GetBytes(e.Raw, "kind").Str == "external" && gjson.GetBytes(e.Raw, "received_at_ms").Exists()
}

// IsOutage reports whether a rejection only means that OpenHuman's model provider
// has failed too often. That count covers all turns, so it says nothing about this one.
func IsOutage(a event.Answer) bool {
	return a.Status == event.StatusRejected && strings.HasPrefix(a.Detail, "managed backend outage")
}

// IsGuardRejection reports whether OpenHuman's prompt guard objected to a turn.
// One hostile event is enough for that, however many others the turn has.
func IsGuardRejection(a event.Answer) bool {
	return a.Status == event.StatusRejected && strings.HasPrefix(a.Detail, "prompt-guard rejection")
}
