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
		Conversation: telegramChat(m, guest),
		Sender:       t.sender(m.Get("from"), m.Get("sender_chat")),
		Direct:       scalar(m, "chat.type") == "private",
		Text:         scalar(m, "text", "caption"),
		Media:        telegramMedia(m),
		Group:        scalar(m, "media_group_id"),
	}
	e.ID = t.messageID(e.Conversation, scalar(m, "message_id"))
	e.Sender.ID = cmp.Or(e.Sender.ID, scalar(m, "chat.id")) // a channel post may have no author
	e.Sender.Self = e.Sender.Self || t.isAgent(m.Get("sender_business_bot"))

	var topic string
	if m.Get("is_topic_message").Bool() {
		topic = scalar(m, "message_thread_id")
	}
	e.Thread = thread(topic)
	// In a topic, a message that answers nothing points at the topic's start.
	parent := m.Get("reply_to_message")
	if number := scalar(parent, "message_id"); number != topic && !parent.Get("forum_topic_created").Exists() {
		e.Target = t.messageID(e.Conversation, number)
	}
	classify(&e, guest || t.mentioned(e.Text, m), e.Target != "" && t.isAgent(parent.Get("from")))

	if e.Text == "" && len(e.Media) == 0 {
		e.Text = telegramOther(m)
	}
	e.Text = cmp.Or(e.Text, scalar(m, "sticker.emoji"))
	describeMedia(&e)
	return e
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
}

// telegramOther describes a poll, a place, a new member or any other message
// that has neither text nor a file.
func telegramOther(m gjson.Result) string {
	text := placeholder("message")
	m.ForEach(func(name, value gjson.Result) bool {
		if slices.Contains(telegramEnvelope, name.Str) || strings.HasPrefix(name.Str, "forward_") {
			return true
		}
		text = placeholder(summarize(words(name.Str), value))
		return false
	})
	return text
}
