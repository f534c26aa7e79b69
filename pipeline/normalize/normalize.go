// Package normalize turns the payloads of Telegram, Slack, Discord, Composio,
// GitHub, CloudEvents and plain JSON senders into events.
//
// It trusts what it is given. The caller authenticates the request, by its
// signature or token, before passing it on.
package normalize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxEvents is the most events that one ingest takes.
const maxEvents = 10_000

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
	// NowMS becomes each event's time of receipt.
	NowMS int64
	// Mapping is [config.Attention.Composio]. Other formats ignore it.
	Mapping []config.Mapping
}

// An Agent is the agent's account on a platform, by which its own messages,
// mentions of it and replies to it are known. Either field may be empty.
type Agent struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"` // the handle, with or without "@"
}

// A format reads one platform's payloads. An event that read returns needs no
// source or time, may exceed any limit, and has all of its payload in Raw.
type format struct {
	read func(*Request) ([]event.Event, error)
	// expects completes "expected …" in an error.
	expects string
}

var formats = map[string]format{
	"cloudevents": {readCloudEvents, "a CloudEvent with specversion, id, source and type, in the body or in ce-* headers"},
	"composio":    {readComposio, "a Composio webhook, an object with type and data, or trigger_name and payload"},
	"discord":     {readDiscord, "a Discord gateway message, an object with op, t and d"},
	"github":      {readGitHub, "a GitHub webhook, an object with sender or repository, or an X-GitHub-Event header"},
	"json":        {readJSON, "a JSON object or list"},
	"slack":       {readSlack, "a Slack Events API request, an object with type and event"},
	"telegram":    {readTelegram, "a Telegram update, an object with update_id"},
}

// Formats returns the names of the formats, sorted.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Events returns the events in a request. There are none in a handshake or in
// an update that changes nothing, and several in a batch. The same request
// always gives the same ids, so a redelivery is a duplicate.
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
	if r.Source == "" || len(r.Source) > maxKey || !utf8.ValidString(r.Source) {
		return nil, fmt.Errorf("source: must be 1 to %d bytes of UTF-8, such as \"webhook:%s\"", maxKey, r.Format)
	}
	if len(r.Agent.ID) > maxKey || len(r.Agent.Name) > maxKey {
		return nil, fmt.Errorf("agent: its id and name must be at most %d bytes each", maxKey)
	}
	r.Agent.Name = strings.TrimPrefix(r.Agent.Name, "@")
	events, err := f.read(&r)
	if errors.Is(err, errTooMany) {
		return nil, fmt.Errorf("body: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("body: %w; expected %s", err, f.expects)
	}
	if err := r.finish(events); err != nil {
		return nil, err
	}
	return events, nil
}

var errTooMany = fmt.Errorf("holds more than the limit of %d events", maxEvents)

// header returns the value of a header, or "".
func (r *Request) header(name string) (value string) {
	for key, v := range r.Headers {
		if strings.EqualFold(key, name) {
			// If a name comes in two cases, map order must not decide.
			value = max(value, strings.TrimSpace(v))
		}
	}
	return value
}

// parse checks that body is JSON, and compacts it, so that its layout changes
// neither a derived id nor whether it fits in an event.
func parse(body []byte) (gjson.Result, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if len(bytes.TrimSpace(body)) == 0 {
		return gjson.Result{}, errors.New("is empty")
	}
	var compact bytes.Buffer
	if json.Compact(&compact, body) == nil {
		return gjson.Parse(compact.String()), nil
	}
	// Only Unmarshal says where the fault is.
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		offset = syntax.Offset
	}
	return gjson.Result{}, fmt.Errorf("is not valid JSON at byte %d of %d", offset, len(body))
}

// each reads a payload, or each one in a list of them.
func each(body gjson.Result, read func(gjson.Result) ([]event.Event, error)) (all []event.Event, err error) {
	if !body.IsArray() {
		return read(body)
	}
	body.ForEach(func(index, payload gjson.Result) bool {
		var events []event.Event
		if events, err = read(payload); err != nil {
			err = fmt.Errorf("item %d %w", index.Int(), err)
		} else if all = append(all, events...); len(all) > maxEvents {
			err = errTooMany
		}
		return err == nil
	})
	return all, err
}

// from gives events the payload that they came from.
func from(payload gjson.Result, events ...event.Event) []event.Event {
	raw := json.RawMessage(payload.Raw)
	for i := range events {
		events[i].Raw = raw
	}
	return events
}

// lacks returns an error for the first path that holds no string or number.
func lacks(object gjson.Result, paths ...string) error {
	for _, path := range paths {
		if scalar(object, path) == "" {
			return fmt.Errorf("has no %s", path)
		}
	}
	return nil
}

// scalar returns the first string or number, other than "", at one of paths. A
// number keeps its digits.
func scalar(object gjson.Result, paths ...string) string {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if text := scalarOf(object.Get(path)); text != "" {
			return text
		}
	}
	return ""
}

func scalarOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.Str
}
