package normalize

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The headers in which senders name a delivery, the same on each retry, and the
// type of its event. X-Request-Id is not one: proxies make it anew each time.
var (
	deliveryHeaders = []string{
		"webhook-id", "svix-id", "Idempotency-Key", "X-Shopify-Webhook-Id", "X-GitHub-Delivery", "X-Gitea-Delivery", "Linear-Delivery",
		"X-Atlassian-Webhook-Identifier", "X-Request-UUID", "Twitch-Eventsub-Message-Id", "I-Twilio-Idempotency-Token", "X-Delivery-Id",
	}
	typeHeaders = []string{
		"X-Shopify-Topic", "X-GitHub-Event", "X-Gitea-Event", "X-Gitlab-Event", "Linear-Event", "Sentry-Hook-Resource", "X-Event-Key", "X-Event-Type",
	}
)

// readJSON takes a message from a web chat, or else any webhook.
func readJSON(r *Request, body gjson.Result) ([]event.Event, error) {
	if body.Type != gjson.JSON {
		return nil, errors.New("is a single value")
	}
	e := event.Event{Conversation: scalar(body, conversationKeys...), Thread: thread(scalar(body, threadKeys...))}
	if isChat(r.Source, body) {
		return from(body, r.chatMessage(e, body)), nil
	}
	return from(body, r.webhook(e, body)), nil
}

// webhook completes e as the trigger of a body whose shape is unknown.
func (r *Request) webhook(e event.Event, body gjson.Result) event.Event {
	r.identifyWebhook(&e, body)
	e.Conversation = cmp.Or(e.Conversation, r.Source+":"+e.ID)
	e.Kind, e.Sender = event.KindTrigger, writerOf(body)
	label, data := join(" ", cmp.Or(scalar(body, "type", "event", "event_type"), r.header(typeHeaders...)), scalar(body, "action")), body
	// Standard Webhooks put the details in data.
	if inner := body.Get("data"); label != "" && inner.IsObject() && scalar(body, proseKeys...) == "" {
		data = inner
	}
	e.Text = summarize(label, data)
	// Reports of different jobs may have the same prose, and a reader must be able to tell them apart.
	if id := clip(oneLine(pick(data, []string{"id"})), maxLabel); scalar(data, "status", "state") != "" && !strings.Contains(e.Text, id) {
		e.Text = clip(e.Text, maxSummary-len(id)-1) + " " + id
	}
	return e
}

// isContact matches a mail address, with or without a name, and an international phone number.
var isContact = regexp.MustCompile(`^[^/]*@[^/]*$|^\+\d{7}`)

// writerOf returns who wrote a webhook's prose, as of a mail or a contact form. A "from"
// may as well be a date or an earlier state, so it must be an address or a phone number.
func writerOf(body gjson.Result) event.Sender {
	who := firstOf(body, "sender", "author", "sender_id")
	if from := body.Get("from"); !who.Exists() && isContact.MatchString(cmp.Or(from.Str, scalar(from, "email", "address"))) {
		who = from
	}
	if !who.Exists() || proseOf(body) == "" {
		return event.Sender{}
	}
	sender := mailSender(redact.URLPasswords(cmp.Or(scalarOf(who), scalar(who, "email", "address", "id", "name"))))
	sender.Display, sender.Bot = cmp.Or(sender.Display, scalar(who, "display", "name")), who.Get("is_bot").Bool()
	return sender
}

// identifyWebhook gives e the best id that its sender offers.
func (r *Request) identifyWebhook(e *event.Event, body gjson.Result) {
	if delivery := r.header(deliveryHeaders...); delivery != "" {
		e.ID = delivery
		return
	}
	if id := scalar(body, "event_id"); id != "" {
		e.ID = join(":", id, key(scalar(body, "action")))
		return
	}
	// A bare id may be that of an order or a job, which has many events. Likewise
	// X-Webhook-Id names a delivery for some senders, and the webhook for others.
	e.ID = key(r.header(typeHeaders...), r.header("X-Webhook-Id"), scalar(body, "id"), hash(body.Raw))
	if scalar(body, "id") == "" && !isDated(body) {
		r.mayRecur(e, webhookCopyWindow)
	}
}
