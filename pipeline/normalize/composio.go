package normalize

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// readComposio takes any of the three versions of Composio's webhook.
func readComposio(r *Request) ([]event.Event, error) {
	body, err := parse(r.Body)
	if err != nil {
		return nil, err
	}
	slug, data := scalar(body, "metadata.trigger_slug", "trigger_name", "type"), body.Get("data")
	if !data.Exists() {
		data = body.Get("payload")
	}
	if slug == "" || !data.Exists() && !strings.HasPrefix(slug, "composio.") {
		return nil, errors.New("has no trigger and data")
	}
	e := event.Event{
		ID:   cmp.Or(r.header("webhook-id"), scalar(body, "id"), hash(body.Raw)),
		Kind: event.KindTrigger, Text: summarize(slug, data),
	}
	// Triggers are unrelated until a mapping says otherwise, so none waits for
	// another.
	e.Conversation = r.Source + ":" + e.ID
	// Composio's own notices, such as an expired account, are no trigger.
	if kind := scalar(body, "type"); strings.HasPrefix(kind, "composio.") && kind != "composio.trigger.message" {
		e.Kind, e.Text = event.KindNotification, summarize(kind, data)
		return from(body, e), nil
	}
	for _, mapping := range r.Mapping {
		prefix, open := strings.CutSuffix(strings.ToUpper(mapping.Match), "*")
		if slug := strings.ToUpper(slug); slug == prefix || open && strings.HasPrefix(slug, prefix) {
			return from(body, applyMapping(mapping, r, e, data)), nil
		}
	}
	return from(body, e), nil
}

// applyMapping overlays an unmapped trigger with what m finds in its data.
func applyMapping(m config.Mapping, r *Request, e event.Event, data gjson.Result) event.Event {
	e.ID = cmp.Or(scalar(data, m.ID), e.ID)
	original := cmp.Or(scalar(data, m.EditOf), e.ID)
	e.Conversation = cmp.Or(scalar(data, m.Conversation), r.Source+":"+original)
	e.Thread, e.Target, e.Direct = thread(scalar(data, m.Thread)), scalar(data, m.ReplyTo), m.Direct
	e.Sender = event.Sender{ID: scalar(data, m.Sender), Display: scalar(data, m.SenderName)}
	// Anyone can choose a name, so only the id says who the agent is.
	e.Sender.Self = r.Agent.is(e.Sender.ID, e.Sender.ID)
	var lines []string
	for _, path := range m.Text {
		lines = append(lines, scalar(data, path))
	}
	e.Text = cmp.Or(join("\n", lines...), e.Text)

	answered := scalar(data, m.ReplyToSender)
	e.Addressed = r.Agent.is(answered, answered)
	switch m.Kind {
	case event.KindMessage, event.KindMention:
		classify(&e, m.Kind == event.KindMention || mentions(e.Text, r.Agent.Name), e.Addressed)
	case event.KindNotification:
		e.Kind = event.KindNotification
	}
	if original != e.ID {
		e.Kind, e.Target = event.KindEdit, original
	}
	return e
}
