package normalize

import (
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// When a payload has neither an id nor a time, the same bytes may be a retry, or
// the same thing happening again. Within these times they are taken for a retry.
const (
	webhookCopyWindow = time.Minute
	chatCopyWindow    = 10 * time.Second
)

var (
	timeName  = regexp.MustCompile(`(?i:(^|_)(ts|date|datetime|created|updated|at|at_ms)|time|timestamp)$|[a-z]At$`)
	timeValue = regexp.MustCompile(`^\d{10}|\d\d:\d\d:\d\d`)
)

// identifyByContent gives an id to an event whose sender gave it none.
func (r *Request) identifyByContent(e *event.Event, payload gjson.Result, window time.Duration) {
	e.ID = hash(payload.Raw)
	if !isDated(payload) {
		r.mayRecur(e, window)
	}
}

// isDated reports whether a payload differs each time that its event happens.
func isDated(payload gjson.Result) bool {
	return hasOwnTime(payload) || hasOwnTime(payload.Get("data")) || scalar(payload, "uuid", "log_id") != ""
}

// hasOwnTime reports whether an object says when it was sent, to the second.
func hasOwnTime(object gjson.Result) bool {
	for name, value := range object.ForEach {
		if timeName.MatchString(name.Str) && timeValue.MatchString(scalarOf(value)) {
			return true
		}
	}
	return false
}

// mayRecur is for an event whose id, so far, would be the same if it happened
// again. It makes a copy a duplicate within the window, and a new event after it.
//
// The id gains the number of the present period of that length. A copy may fall
// just inside the next period, and Dedupe catches that one.
func (r *Request) mayRecur(e *event.Event, window time.Duration) {
	e.Dedupe = event.Dedupe{Key: e.ID, WindowMS: window.Milliseconds()}
	e.ID += "@" + strconv.FormatInt(r.NowMS/window.Milliseconds(), 10)
}
