package normalize

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The names under which senders put the same thing, in order of preference.
var (
	conversationKeys = []string{"conversation_key", "conversation_id", "conversation", "session_id", "session", "chat_id"}
	threadKeys       = []string{"thread_key", "thread_id", "thread"}
	senderKeys       = []string{"sender", "user", "from", "author", "sender_id", "user_id"}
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
func readJSON(r *Request) ([]event.Event, error) {
	body, err := parse(r.Body)
	if err != nil {
		return nil, err
	}
	if body.Type != gjson.JSON {
		return nil, errors.New("is a single value")
	}
	e := event.Event{Conversation: scalar(body, conversationKeys...), Thread: thread(scalar(body, threadKeys...))}
	if isChat(r.Source, body) {
		return from(body, r.chatMessage(e, body)), nil
	}
	r.identifyWebhook(&e, body)
	e.Conversation = cmp.Or(e.Conversation, r.Source+":"+e.ID)
	e.Kind = event.KindTrigger
	label, data := join(" ", cmp.Or(scalar(body, "type", "event", "event_type"), r.firstHeader(typeHeaders...)), scalar(body, "action")), body
	// Standard Webhooks put the details in data.
	if inner := body.Get("data"); label != "" && inner.IsObject() && scalar(body, proseKeys...) == "" {
		data = inner
	}
	e.Text = summarize(label, data)
	return from(body, e), nil
}

// identifyWebhook gives e the best id that its sender offers.
func (r *Request) identifyWebhook(e *event.Event, body gjson.Result) {
	if delivery := r.firstHeader(deliveryHeaders...); delivery != "" {
		e.ID = delivery
		return
	}
	if id := scalar(body, "event_id"); id != "" {
		e.ID = join(":", id, key(scalar(body, "action")))
		return
	}
	// A bare id may be that of an order or a job, which has many events. Likewise
	// X-Webhook-Id names a delivery for some senders, and the webhook for others.
	e.ID = key(r.firstHeader(typeHeaders...), r.header("X-Webhook-Id"), scalar(body, "id"), hash(body.Raw))
	if scalar(body, "id") == "" && !isDated(body) {
		r.mayRecur(e, webhookCopyWindow)
	}
}

// isChat is wary of "message", which alerts and logs have as well, and of a
// "type" that names some other event.
func isChat(source string, body gjson.Result) bool {
	placed := strings.HasPrefix(source, "web:") || scalar(body, conversationKeys...) != ""
	if placed && (scalar(body, "text", "message", "content", "target_event_id") != "" || body.Get("media").IsArray()) {
		return true
	}
	return scalar(body, "text") != "" && chatSender(body).ID != "" && cmp.Or(scalar(body, "type"), "message") == "message"
}

func chatSender(body gjson.Result) event.Sender {
	for _, name := range senderKeys {
		who := body.Get(name)
		if id := scalarOf(who); id != "" {
			return event.Sender{ID: id}
		}
		if id := scalar(who, "id", "name"); id != "" {
			return event.Sender{ID: id, Display: scalar(who, "display", "name"), Self: who.Get("is_self").Bool(), Bot: who.Get("is_bot").Bool()}
		}
	}
	return event.Sender{}
}

// chatActions gives the kind of a chat message that has an action in place of one.
var chatActions = map[string]event.Kind{
	"edit": event.KindEdit, "edited": event.KindEdit, "update": event.KindEdit, "updated": event.KindEdit,
	"delete": event.KindDelete, "deleted": event.KindDelete, "remove": event.KindDelete, "removed": event.KindDelete,
}

// counter matches an id that may have been counted within its conversation.
var counter = regexp.MustCompile(`^\d{1,9}$`)

// chatMessage reads a web chat's message, which is direct unless it says not.
func (r *Request) chatMessage(e event.Event, body gjson.Result) event.Event {
	agent, named := r.Agent, e.Conversation
	unique := func(id string) string {
		if counter.MatchString(id) && scalar(body, "event_id") == "" {
			return key(named, id)
		}
		return id
	}
	// Later messages point at this one by its own id, not by its delivery's.
	e.ID = cmp.Or(unique(scalar(body, "event_id", "message_id", "id")), r.firstHeader(deliveryHeaders...))
	if e.ID == "" {
		r.identifyByContent(&e, body, chatCopyWindow)
	}
	e.Sender = chatSender(body)
	e.Sender.Self = e.Sender.Self || agent.is(e.Sender.ID, "")
	e.Conversation = cmp.Or(e.Conversation, e.Sender.ID)
	e.Direct = body.Get("is_direct").Type != gjson.False
	e.Text, e.Target = scalar(body, "text", "message", "content"), unique(scalar(body, "target_event_id", "reply_to"))
	for _, file := range body.Get("media").Array() {
		if uri := scalar(file, "uri", "url"); uri != "" {
			m := attachment(uri, scalar(file, "mime"))
			m.Kind = cmp.Or(scalar(file, "kind"), m.Kind)
			e.Media = append(e.Media, m)
		}
	}
	describeMedia(&e)
	kind := cmp.Or(event.Kind(scalar(body, "kind")), chatActions[scalar(body, "action")])
	classify(&e, kind == event.KindMention || mentions(e.Text, agent.Name), body.Get("addressed_to_agent").Bool())
	switch kind {
	case event.KindEdit, event.KindDelete, event.KindReaction:
		// With no other target, the id is that of the message that it acts on.
		if e.Target == "" || e.Target == e.ID {
			e.Target, e.ID = e.ID, e.ID+":"+key(string(kind), hash(body.Raw)[:8])
		}
		if kind == event.KindDelete {
			e.Sender.ID = cmp.Or(e.Sender.ID, event.UnknownSender)
		}
		e.Kind = kind
	case event.KindTrigger, event.KindNotification:
		e.Kind, e.Direct = kind, body.Get("is_direct").Bool()
	}
	return e
}
