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
func readComposio(r *Request, body gjson.Result) ([]event.Event, error) {
	slug, data := scalar(body, "metadata.trigger_slug", "trigger_name", "type"), firstOf(body, "data", "payload")
	if slug == "" || !data.Exists() && !strings.HasPrefix(slug, "composio.") {
		return nil, errors.New("has no trigger and data")
	}
	e := event.Event{ID: cmp.Or(r.header("webhook-id"), scalar(body, "id"))}
	if e.ID == "" {
		r.identifyByContent(&e, body, webhookCopyWindow)
	}
	// Composio's own notices, such as an expired account, are no trigger.
	if kind := scalar(body, "type"); strings.HasPrefix(kind, "composio.") && kind != "composio.trigger.message" {
		e.Kind, e.Text = event.KindNotification, summarize(kind, data)
	} else {
		toolkit, _, _ := strings.Cut(slug, "_")
		e = r.trigger(e, toolkit, slug, data)
	}
	// Triggers are unrelated until a mapping says otherwise, so none waits for
	// another.
	e.Conversation = cmp.Or(e.Conversation, r.Source+":"+e.ID)
	return from(body, e), nil
}

// trigger reads a trigger's data into e, which has its delivery's id: first by
// what is known of its toolkit, and then by the owner's mapping.
func (r *Request) trigger(e event.Event, toolkit, slug string, data gjson.Result) event.Event {
	e.Kind, e.Text = event.KindTrigger, summarize(slug, data)
	toolkit, slug = strings.ToUpper(toolkit), strings.ToUpper(slug)
	switch name := strings.TrimPrefix(slug, toolkit+"_"); toolkit {
	case "GMAIL":
		e = gmailTrigger(r.Agent, e, name, data)
	case "SLACK", "SLACKBOT":
		e = slackTrigger(r.Agent, e, name, data)
	case "GITHUB":
		e = githubTrigger(r.Agent, e, name, data)
	}
	for _, mapping := range r.Mapping {
		prefix, open := strings.CutSuffix(strings.ToUpper(mapping.Match), "*")
		if slug == prefix || open && strings.HasPrefix(slug, prefix) {
			return r.applyMapping(mapping, e, data)
		}
	}
	return e
}

// applyMapping overlays a trigger with what m finds in its data.
func (r *Request) applyMapping(m config.Mapping, e event.Event, data gjson.Result) event.Event {
	e.ID = cmp.Or(scalar(data, m.ID), e.ID)
	original := cmp.Or(scalar(data, m.EditOf), e.ID)
	e.Conversation = cmp.Or(scalar(data, m.Conversation), e.Conversation, r.Source+":"+original)
	e.Thread = cmp.Or(thread(scalar(data, m.Thread)), e.Thread)
	e.Target = cmp.Or(scalar(data, m.ReplyTo), e.Target)
	e.Direct = m.Direct
	if sender := scalar(data, m.Sender); sender != "" {
		e.Sender.ID = sender
		// Anyone can choose a name, so only the id says who the agent is.
		e.Sender.Self = e.Sender.Self || r.Agent.is(sender, sender)
	}
	e.Sender.Display = cmp.Or(scalar(data, m.SenderName), e.Sender.Display)
	var lines []string
	for _, path := range m.Text {
		lines = append(lines, scalar(data, path))
	}
	e.Text = cmp.Or(join("\n", lines...), e.Text)

	answered := scalar(data, m.ReplyToSender)
	e.Addressed = e.Addressed || r.Agent.is(answered, answered)
	if m.Kind == event.KindMessage || m.Kind == event.KindMention {
		classify(&e, m.Kind == event.KindMention || mentions(e.Text, r.Agent.Name), e.Addressed)
	} else {
		e.Kind = cmp.Or(m.Kind, event.KindTrigger)
	}
	if original != e.ID {
		e.Kind, e.Target = event.KindEdit, original
	}
	return e
}
