// Package normalize turns the payloads of chat platforms, code hosts, monitors,
// shops and plain JSON senders into events. [Formats] lists them.
//
// It trusts what it is given. The caller authenticates the request, by its
// signature or token, before passing it on.
package normalize

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Request is one delivery from a platform.
type Request struct {
	// Format is one of [Formats].
	Format string
	// Source becomes each event's source. Each bot or endpoint needs its own.
	Source string
	Body   []byte
	// Headers holds the request's HTTP headers, if any, with names in any case.
	Headers map[string]string
	Agent   Agent
	// NowMS becomes each event's time of receipt. Zero is the time of the call.
	NowMS int64
	// Mapping is [config.Attention.Composio]. Other formats ignore it.
	Mapping []config.Mapping
	// Roles is shared by all requests of one Discord connection, so that a mention
	// of the bot's role is recognised. It may be nil. Other formats ignore it.
	Roles *Roles
}

// An Agent is the agent's account on a platform, by which its own messages,
// mentions of it and replies to it are known. Any field may be empty.
type Agent struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"` // the handle, with or without "@"
	// Groups holds the ids of Slack user groups and Discord roles whose mention
	// addresses the agent.
	Groups []string `json:"groups,omitempty"`
}

// A format reads one platform's payloads.
type format struct {
	// decode returns the JSON that a request carries.
	decode func(*Request) (gjson.Result, error)
	// read returns the events in that JSON. They need no source or time, and may exceed any
	// limit. Each has in Raw all the JSON that it came from, which [from] puts there.
	read func(*Request, gjson.Result) ([]event.Event, error)
	// secret says which members of a payload must not be stored.
	secret func(redact.Member) bool
	// expects completes "expected …" in an error.
	expects string
}

var formats = map[string]format{
	"alertmanager": {jsonBody, readAlertGroup, anyCredential, "an Alertmanager notification, an object with a list of alerts"},
	"cloudevents":  {cloudEventsBody, readCloudEvents, freeFormCredential, "a CloudEvent with specversion, id, source and type, in the body or in ce-* headers"},
	"composio":     {jsonBody, readComposio, freeFormCredential, "a Composio webhook, an object with type and data, or trigger_name and payload"},
	"discord":      {jsonBody, readDiscord, discordCredential, "a Discord gateway message, an object with op, t and d, or an interaction"},
	"github":       {jsonOrFormBody, readGitHub, anyCredential, "a GitHub webhook, an object with sender or repository, or an X-GitHub-Event header"},
	"gitlab":       {jsonBody, readGitLab, anyCredential, "a GitLab webhook, an object with object_kind"},
	"grafana":      {jsonBody, readAlertGroup, anyCredential, "a Grafana notification, an object with a list of alerts"},
	"json":         {jsonBody, readJSON, freeFormCredential, "a JSON object or list"},
	"linear":       {jsonBodyWith("type", "action"), readLinear, anyCredential, "a Linear webhook, an object with type and action"},
	"pagerduty":    {jsonBodyWith("event.id", "event.event_type"), readPagerDuty, anyCredential, "a PagerDuty webhook of version 3, an object with event.id and event.event_type"},
	"sentry":       {jsonBody, readSentry, sentryCredential, "a Sentry integration's webhook, an object with action and data"},
	"shopify":      {jsonBody, readShopify, anyCredential, "a Shopify webhook, a JSON object"},
	"slack":        {jsonOrFormBody, readSlack, slackCredential, "a Slack Events API request, an object with type and event, or a command or an interaction"},
	"stripe":       {jsonBodyWith("id", "type"), readStripe, anyCredential, "a Stripe event, an object with id and type"},
	"telegram":     {jsonBody, readTelegram, anyCredential, "a Telegram update, an object with update_id"},
}

// Formats returns the names of the formats, sorted.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Events returns the events in a request. There are none in a handshake or in
// an update that changes nothing, and several in a batch. A redelivery has
// the same ids, so it is a duplicate. Credentials are removed, except that one
// which the agent needs in order to answer stays in Raw.
//
// Each event is within the pipeline's limits. If its payload is not, Raw is
// {"cut": true, "size": …, "head": "…"} instead.
//
// An unknown type of event is not an error, but a body that is not the
// format's is. Errors quote nothing from the body.
func Events(r Request) ([]event.Event, error) {
	f, known := formats[r.Format]
	if !known {
		return nil, fmt.Errorf("format: must be one of %s, not %.40q", strings.Join(Formats(), ", "), r.Format)
	}
	return r.read(f)
}

func (r *Request) read(f format) ([]event.Event, error) {
	if r.Source == "" || len(r.Source) > maxKey || !utf8.ValidString(r.Source) {
		return nil, fmt.Errorf("source: must be 1 to %d bytes of UTF-8, such as \"webhook:%s\"", maxKey, r.Format)
	}
	if len(r.Agent.ID) > maxKey || len(r.Agent.Name) > maxKey {
		return nil, fmt.Errorf("agent: its id and name must be at most %d bytes each", maxKey)
	}
	if r.NowMS == 0 {
		r.NowMS = time.Now().UnixMilli()
	}
	r.Agent.Name = strings.TrimPrefix(r.Agent.Name, "@")
	body, err := f.decode(r)
	var events []event.Event
	if err == nil {
		events, err = f.read(r, body)
	}
	if errors.Is(err, errTooMany) {
		return nil, fmt.Errorf("body: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("body: %w; expected %s", err, f.expects)
	}
	if err := r.finish(events, f.secret); err != nil {
		return nil, err
	}
	return events, nil
}

var errTooMany = fmt.Errorf("holds more than the limit of %d events", eventjson.MaxEvents)

// header returns the value of the first of names that the request has, or "".
func (r *Request) header(names ...string) (value string) {
	for i := 0; i < len(names) && value == ""; i++ {
		for name, v := range r.Headers {
			if strings.EqualFold(name, names[i]) {
				// If a name comes in two cases, map order must not decide.
				value = max(value, strings.TrimSpace(v))
			}
		}
	}
	return value
}
