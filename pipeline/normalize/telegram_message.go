package normalize

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// message reads a Message. A guest message reaches a bot only if it is summoned.
func (t telegram) message(m gjson.Result, guest bool) event.Event {
	e := event.Event{
		Sender: t.sender(m.Get("from"), m.Get("sender_chat")),
		Text:   scalar(m, "text", "caption"),
		Media:  telegramMedia(m),
		Group:  scalar(m, "media_group_id"),
	}
	chat := telegramChat(m, guest)
	e.ID = t.idOf(chat, m)
	e.Conversation, e.Direct = telegramConversation(chat, m)
	e.Sender.ID = cmp.Or(e.Sender.ID, scalar(m, "chat.id")) // a channel post may have no author
	e.Sender.Self = e.Sender.Self || t.isAgent(m.Get("sender_business_bot"))

	var topic string
	if m.Get("is_topic_message").Bool() {
		topic = scalar(m, "message_thread_id")
	}
	e.Thread = thread(topic)
	// In a topic, a message that answers nothing points at the topic's start.
	parent := m.Get("reply_to_message")
	if scalar(parent, "message_id") != topic && !parent.Get("forum_topic_created").Exists() {
		e.Target = t.idOf(chat, parent)
	}

	mentioned := t.mentioned(e.Text, m)
	if blocks := m.Get("rich_message.blocks"); blocks.Exists() {
		rich := richText{telegram: t}
		rich.block(blocks, maxRichDepth)
		mentioned = mentioned || rich.mentionsAgent
		e.Text = cmp.Or(strings.TrimSpace(rich.text.String()), e.Text)
		e.Media = append(e.Media, rich.media...)
	}
	if e.Text == "" && len(e.Media) == 0 {
		e.Text = telegramOther(m)
	}
	// The mentions and commands in a forward address nobody.
	if author, forwarded := telegramForward(m); forwarded {
		e.Text, mentioned = quote("forwarded", author, e.Text), false
	}
	classify(&e, guest || mentioned, isEphemeral(m) || e.Target != "" && t.isAgent(parent.Get("from")))
	e.Text = cmp.Or(e.Text, scalar(m, "sticker.emoji"))
	describeMedia(&e)
	return e
}

// isEphemeral reports whether only the bot and one member of a group see a message.
func isEphemeral(m gjson.Result) bool { return scalar(m, "ephemeral_message_id") != "" }

// idOf returns the id of a message's event. An ephemeral message has the number
// 0, and a number of its own that is used again later. A message that Telegram
// has yet to publish has only the number 0.
func (t telegram) idOf(chat string, m gjson.Result) string {
	number := scalar(m, "message_id")
	switch {
	case isEphemeral(m):
		return t.messageID(chat, "ephemeral") + ":" + key(scalar(m, "ephemeral_message_id"), scalar(m, "from.id"), scalar(m, "date"))
	case number == "0":
		return t.messageID(chat, number) + ":" + hash(m.Raw)
	}
	return t.messageID(chat, number)
}

// telegramConversation keeps a talk between the bot and one person apart from
// the group or channel in which it takes place.
func telegramConversation(chat string, m gjson.Result) (conversation string, direct bool) {
	switch {
	case scalar(m, "chat.type") == "private":
		return chat, true
	case isEphemeral(m):
		person := scalar(m, "from.id")
		if m.Get("from.is_bot").Bool() {
			person = scalar(m, "receiver_user.id")
		}
		return chat + ":" + key("ephemeral", person), true
	case m.Get("chat.is_direct_messages").Bool():
		return join(":", chat, key(scalar(m, "direct_messages_topic.topic_id"))), true
	}
	return chat, false
}

// telegramForward returns the first author of a forwarded message. A channel's
// post that is copied to its own discussion group is not someone else's words.
func telegramForward(m gjson.Result) (author string, forwarded bool) {
	origin := m.Get("forward_origin")
	person := join(" ", scalar(origin, "sender_user.first_name"), scalar(origin, "sender_user.last_name"))
	author = cmp.Or(person, scalar(origin, "sender_user_name", "sender_chat.title", "chat.title"))
	return author, origin.IsObject() && !m.Get("is_automatic_forward").Bool()
}

// mentioned reports whether the message names the bot, or starts with a command
// that names no bot.
func (t telegram) mentioned(text string, m gjson.Result) bool {
	units := utf16.Encode([]rune(text)) // entities count UTF-16 code units
	for _, entity := range slices.Concat(m.Get("entities").Array(), m.Get("caption_entities").Array()) {
		kind := scalar(entity, "type")
		if kind == "text_mention" && t.isAgent(entity.Get("user")) {
			return true
		}
		offset, length := entity.Get("offset").Int(), entity.Get("length").Int()
		if kind != "mention" && kind != "bot_command" || offset < 0 || length <= 0 || length > min(maxLabel, int64(len(units))-offset) {
			continue
		}
		_, handle, named := strings.Cut(string(utf16.Decode(units[offset:offset+length])), "@")
		if t.agent.is("", handle) || kind == "bot_command" && !named && offset == 0 {
			return true
		}
	}
	return false
}

// telegramFiles is in order of preference: an animation is also sent as a
// document, and a photo's last size is its largest.
var telegramFiles = []struct{ path, kind string }{
	{"photo.@reverse.0", "image"}, {"sticker", "image"},
	{"animation", "video"}, {"video", "video"}, {"video_note", "video"},
	{"voice", "audio"}, {"audio", "audio"}, {"document", "file"},
}

func telegramMedia(m gjson.Result) []event.Media {
	for _, candidate := range telegramFiles {
		file := m.Get(candidate.path)
		if id := scalar(file, "file_id"); id != "" {
			return []event.Media{{Kind: candidate.kind, URI: "telegram:file/" + id, MIME: scalar(file, "mime_type")}}
		}
	}
	return nil
}

// telegramEnvelope lists the fields that say nothing of a message's content.
var telegramEnvelope = []string{
	"message_id", "message_thread_id", "from", "sender_chat", "sender_business_bot", "business_connection_id",
	"date", "edit_date", "chat", "is_topic_message", "reply_to_message", "reply_markup", "via_bot", "author_signature",
	"ephemeral_message_id", "receiver_user", "direct_messages_topic", "is_automatic_forward",
}

// telegramOther describes a poll, a place, a new member or any other message
// that has neither text nor a file.
func telegramOther(m gjson.Result) string {
	for name, value := range m.ForEach {
		if !slices.Contains(telegramEnvelope, name.Str) && !strings.HasPrefix(name.Str, "forward_") {
			return placeholder(summarize(words(name.Str), value))
		}
	}
	return placeholder("message")
}
