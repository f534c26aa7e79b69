package normalize

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// telegram reads the updates of one bot.
type telegram struct{ agent Agent }

// readTelegram takes a webhook's update, or the reply of getUpdates.
func readTelegram(r *Request, body gjson.Result) ([]event.Event, error) {
	if result := body.Get("result"); body.Get("ok").Bool() && result.IsArray() {
		body = result
	}
	return each(body, telegram{r.Agent}.update)
}

func (t telegram) update(update gjson.Result) ([]event.Event, error) {
	if err := lacks(update, "update_id"); err != nil {
		return nil, err
	}
	// Beside its id an update has one object, whose name is the update's type.
	var name string
	var object gjson.Result
	for key, value := range update.ForEach {
		if value.IsObject() {
			name, object = key.Str, value
			break
		}
	}
	// Update ids start afresh after an idle week, so they are not enough alone.
	id := key(t.agent.ID, "update", scalar(update, "update_id"), hash(object.Raw)[:8])
	events, err := t.events(id, name, object)
	if err != nil {
		return nil, fmt.Errorf("has a %s that %w", name, err)
	}
	return from(update, events...), nil
}

func (t telegram) events(id, name string, object gjson.Result) ([]event.Event, error) {
	switch name {
	case "message", "channel_post", "business_message", "guest_message":
		return []event.Event{t.message(object, name == "guest_message")}, lacks(object, "message_id", "chat.id")
	case "edited_message", "edited_channel_post", "edited_business_message":
		if object.Get("location.live_period").Exists() {
			return nil, nil // a live location is edited every few seconds
		}
		return []event.Event{editOf(t.message(object, false), scalar(object, "edit_date"))}, lacks(object, "message_id", "chat.id")
	case "deleted_business_messages":
		return t.deletes(object)
	case "message_reaction":
		return []event.Event{t.reaction(object)}, lacks(object, "message_id", "chat.id")
	case "callback_query":
		return []event.Event{t.button(id, object)}, nil
	}
	return []event.Event{{
		ID: id, Kind: event.KindNotification, Conversation: telegramChat(object, false),
		Sender: t.sender(object.Get("from"), gjson.Result{}), Text: summarize(words(cmp.Or(name, "update")), object),
	}}, nil
}

// telegramChat names the conversation. Business and guest chats may have the
// id of one of the bot's own.
func telegramChat(object gjson.Result, guest bool) string {
	chat := scalar(object, "chat.id")
	if connection := scalar(object, "business_connection_id"); connection != "" {
		return key("business", connection, chat)
	}
	if guest {
		return key("guest", chat)
	}
	return key(chat)
}

// messageID includes the bot, because each has its own numbers in a private chat.
func (t telegram) messageID(conversation, number string) string {
	if number == "" {
		return ""
	}
	return join(":", key(t.agent.ID), conversation, key(number))
}

// sender prefers the chat on whose behalf a message is sent, because the user
// is then a placeholder.
func (t telegram) sender(user, chat gjson.Result) event.Sender {
	if id := scalar(chat, "id"); id != "" {
		return event.Sender{ID: id, Display: scalar(chat, "title", "username")}
	}
	return event.Sender{
		ID:      scalar(user, "id"),
		Display: cmp.Or(join(" ", scalar(user, "first_name"), scalar(user, "last_name")), scalar(user, "username")),
		Self:    t.isAgent(user),
		Bot:     user.Get("is_bot").Bool(),
	}
}

func (t telegram) isAgent(user gjson.Result) bool {
	return t.agent.is(scalar(user, "id"), scalar(user, "username"))
}

func (t telegram) deletes(object gjson.Result) ([]event.Event, error) {
	if err := lacks(object, "chat.id"); err != nil {
		return nil, err
	}
	chat := event.Event{Conversation: telegramChat(object, false), Direct: scalar(object, "chat.type") == "private"}
	return deletesOf(chat, object.Get("message_ids"), func(number string) string { return t.messageID(chat.Conversation, number) })
}

func (t telegram) reaction(object gjson.Result) event.Event {
	e := event.Event{
		Kind: event.KindReaction, Conversation: telegramChat(object, false),
		Sender: t.sender(object.Get("user"), object.Get("actor_chat")), Direct: scalar(object, "chat.type") == "private",
	}
	added, removed := telegramEmoji(object.Get("new_reaction")), telegramEmoji(object.Get("old_reaction"))
	e.Text = reactionText(cmp.Or(added, removed), added != "")
	e.Target = t.messageID(e.Conversation, scalar(object, "message_id"))
	e.ID = e.Target + ":" + key("reaction", e.Sender.ID, scalar(object, "date"), hash(e.Text)[:8])
	return e
}

func telegramEmoji(reactions gjson.Result) string {
	var all []string
	for _, reaction := range reactions.Array() {
		all = append(all, cmp.Or(scalar(reaction, "emoji"), placeholder(words(scalar(reaction, "type")))))
	}
	return join(" ", all...)
}

// button reads a press of a button under one of the bot's messages.
func (t telegram) button(id string, query gjson.Result) event.Event {
	under := t.message(query.Get("message"), false)
	e := event.Event{
		ID: id, Conversation: under.Conversation, Thread: under.Thread, Direct: under.Direct, Target: under.ID,
		Sender: t.sender(query.Get("from"), gjson.Result{}), Text: cmp.Or(scalar(query, "data", "game_short_name"), placeholder("button")),
	}
	if own := scalar(query, "id"); own != "" {
		e.ID = key(t.agent.ID, "button", own)
	}
	classify(&e, false, true)
	return e
}
