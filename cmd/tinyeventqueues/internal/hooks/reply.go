package hooks

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/tidwall/gjson"
)

// A Reply is an HTTP response.
type Reply struct {
	Status int
	Header http.Header // may be nil
	Body   []byte
}

// accepted is exactly 200, because Linear retries after any other status. It is
// empty, because Slack shows a body to the user and Telegram takes it for a call.
var accepted = Reply{Status: http.StatusOK}

func replyWith(contentType, body string) Reply {
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

// replyTo returns what the sender of an authentic body expects, and whether that
// body is a handshake, which holds no event.
func replyTo(format string, body []byte) (reply Reply, isHandshake bool) {
	switch format {
	case "slack":
		if gjson.GetBytes(body, "type").Str == "url_verification" {
			return replyWith("text/plain; charset=utf-8", gjson.GetBytes(body, "challenge").Str), true
		}
	case "discord":
		return discordReply(body)
	}
	return accepted, false
}

// discordReply tells Discord that the answer to an interaction will follow. The
// agent then has 15 minutes to send it, with the token in the event's raw.
func discordReply(body []byte) (reply Reply, isHandshake bool) {
	const contentType = "application/json"
	kind := gjson.GetBytes(body, "type").Raw
	switch {
	// An application's webhook events are signed as interactions are, but have their own
	// numbers for types: 0 is the ping.
	case kind == "0" || gjson.GetBytes(body, "event").IsObject():
		return Reply{Status: http.StatusNoContent, Header: http.Header{"Content-Type": {contentType}}}, kind == "0"
	case kind == "1": // A ping is answered with a pong.
		return replyWith(contentType, `{"type":1}`), true
	case kind == "3": // A component's message will be updated later.
		return replyWith(contentType, `{"type":6}`), false
	case kind == "4": // Autocomplete gets no suggestions.
		return replyWith(contentType, `{"type":8,"data":{"choices":[]}}`), true
	}
	return replyWith(contentType, `{"type":5}`), false
}

// maxSSLCheckBytes is many times the size of Slack's check of a certificate.
const maxSSLCheckBytes = 1024

// openHandshake answers the two handshakes that senders make without credentials.
// Neither stores anything, or grants anything that a POST does not have to prove.
func (h *Hook) openHandshake(r Request) (Reply, bool) {
	if h.isOriginCheck(r) {
		header := http.Header{"Allow": {http.MethodPost}}
		header.Set("WebHook-Allowed-Origin", r.Header.Get("WebHook-Request-Origin"))
		header.Set("WebHook-Allowed-Rate", "*")
		return Reply{Status: http.StatusOK, Header: header}, true
	}
	if h.Format == "slack" && r.Method == http.MethodPost && len(r.Body) <= maxSSLCheckBytes && !gjson.ValidBytes(r.Body) {
		form, err := url.ParseQuery(string(r.Body))
		return accepted, err == nil && form.Get("ssl_check") == "1"
	}
	return Reply{}, false
}

// mayBeOpenHandshake is openHandshake for a request whose body is not read yet.
func (h *Hook) mayBeOpenHandshake(r Request) bool {
	size, err := strconv.Atoi(r.Header.Get("Content-Length"))
	return h.isOriginCheck(r) || h.Format == "slack" && r.Method == http.MethodPost && err == nil && size <= maxSSLCheckBytes
}

// isOriginCheck recognises the request by which a CloudEvents sender asks
// whether it may deliver.
func (h *Hook) isOriginCheck(r Request) bool {
	return h.Format == "cloudevents" && r.Method == http.MethodOptions && r.Header.Get("WebHook-Request-Origin") != ""
}
