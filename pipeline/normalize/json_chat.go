package normalize

import (
	"cmp"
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
	// authorKeys are the senderKeys that cannot mean the person whom a body is about.
	authorKeys = []string{"sender", "from", "author", "sender_id"}
)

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

// chatText returns all that a message says, with its subject as the first line. A command such
// as "/stop" gets none, since a chat may send its conversation's title with every message.
func chatText(body gjson.Result) string {
	text := withPosted(scalar(body, "text", "message", "content"), body)
	isCommand := strings.HasPrefix(strings.TrimSpace(text), "/")
	if subject := scalar(body, "subject", "title"); !isCommand && scalar(body, "kind") != "reaction" && !strings.HasPrefix(text, subject) {
		return join("\n", subject, text)
	}
	return text
}

// chatActions gives the kind of a chat message that has an action in place of one.
var chatActions = map[string]event.Kind{
	"create": event.KindMessage, "created": event.KindMessage,
	"edit": event.KindEdit, "edited": event.KindEdit, "update": event.KindEdit, "updated": event.KindEdit,
	"delete": event.KindDelete, "deleted": event.KindDelete, "remove": event.KindDelete, "removed": event.KindDelete,
}

// counter matches an id that may have been counted within its conversation.
var counter = regexp.MustCompile(`^\d{1,9}$`)

// chatMessage reads a web chat's message, which is direct unless it says not.
func (r *Request) chatMessage(e event.Event, body gjson.Result) event.Event {
	agent, named := r.Agent, e.Conversation
	kind := cmp.Or(event.Kind(scalar(body, "kind")), chatActions[scalar(body, "action")])
	unique := func(id string) string {
		if counter.MatchString(id) && scalar(body, "event_id") == "" {
			return key(named, id)
		}
		return id
	}
	// Later messages point at this one by its own id, not by its delivery's.
	e.ID = cmp.Or(unique(scalar(body, "event_id", "message_id", "id")), r.header(deliveryHeaders...))
	if e.ID == "" {
		r.identifyByContent(&e, body, chatCopyWindow)
	}
	e.Sender = chatSender(body)
	// The user of a notice is the one whom it concerns, and not its author.
	isAboutUser := (kind == event.KindTrigger || kind == event.KindNotification) && !firstOf(body, authorKeys...).Exists()
	e.Sender.Self = e.Sender.Self || agent.is(e.Sender.ID, "") && !isAboutUser
	if scalar(body, "event_id", "message_id") == "" && scalar(body, "id") != "" && !r.idNamesMessage(e, kind, body) {
		var asWebhook event.Event
		r.identifyWebhook(&asWebhook, body)
		e.Dedupe = event.Dedupe{Key: asWebhook.ID, WindowMS: itemCopyWindow.Milliseconds(), SpareID: asWebhook.ID}
	}
	e.Conversation = cmp.Or(e.Conversation, e.Sender.ID)
	e.Direct = body.Get("is_direct").Type != gjson.False
	e.Text, e.Target = chatText(body), unique(scalar(body, "target_event_id", "reply_to"))
	for _, file := range body.Get("media").Array() {
		if uri := scalar(file, "uri", "url"); uri != "" {
			m := attachment(uri, scalar(file, "mime"))
			m.Kind = cmp.Or(scalar(file, "kind"), m.Kind)
			e.Media = append(e.Media, m)
		}
	}
	describeMedia(&e)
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

// idNamesMessage reports whether a body's bare id is surely that of one message.
// It may as well be that of a ticket or an incident, about which many are sent, so it
// takes a sign that the sender is a chat. So far, e has only the sender and the place that the body names.
func (r *Request) idNamesMessage(e event.Event, kind event.Kind, body gjson.Result) bool {
	if kind != "" {
		return kind != event.KindTrigger && kind != event.KindNotification
	}
	isPlaced := e.Conversation != "" || e.Thread != nil
	return strings.HasPrefix(r.Source, "web:") || strings.HasPrefix(r.Source, "channel:") ||
		e.Sender.Self || e.Sender.ID != "" && isPlaced || scalar(body, "target_event_id", "reply_to") != ""
}
