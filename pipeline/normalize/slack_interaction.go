package normalize

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// slackInteractions lists the types of request in which a person acts on the app.
var slackInteractions = []string{"block_actions", "interactive_message", "view_submission", "shortcut", "message_action", "workflow_step_edit"}

func isSlackInteraction(request gjson.Result) bool {
	return slices.Contains(slackInteractions, scalar(request, "type")) || scalar(request, "command") != ""
}

// interaction reads a slash command, a press of a button, a shortcut or a
// filled-in form, which Slack sends only to the app that it is for.
func (s slack) interaction(request gjson.Result) event.Event {
	channel, user := scalar(request, "channel_id", "channel.id", "container.channel_id"), scalar(request, "user_id", "user.id")
	e := event.Event{
		// A trigger id can open a dialog, so only its hash goes into logs.
		ID: key(s.team, "interaction", hash(cmp.Or(scalar(request, "trigger_id"), request.Raw))),
		// The app's home tab, its forms and its shortcuts are in no channel.
		Conversation: cmp.Or(channel, user),
		Direct:       channel == "" || slackDirect(channel, ""),
		Sender:       event.Sender{ID: user, Display: scalar(request, "user_name", "user.username", "user.name")},
	}
	if ts := scalar(request, "message.ts", "container.message_ts", "message_ts"); ts != "" && channel != "" {
		e.Target = key(s.team, channel, ts)
		if parent := scalar(request, "message.thread_ts", "container.thread_ts"); parent != ts {
			e.Thread = thread(parent)
		}
	}
	e.Text = cmp.Or(unescapeSlack.Replace(s.input(request)), placeholder(words(scalar(request, "type"))))
	classify(&e, false, true)
	return e
}

// input returns what the person typed or chose.
func (s slack) input(request gjson.Result) string {
	parts := []string{scalar(request, "command"), scalar(request, "text")}
	for _, action := range request.Get("actions").Array() {
		parts = append(parts, join("=", scalar(action, "action_id", "name"), slackValue(action)))
	}
	switch scalar(request, "type") {
	case "view_submission":
		parts = append(parts, scalar(request, "view.callback_id", "view.title.text"))
		for _, block := range request.Get("view.state.values").ForEach {
			for name, field := range block.ForEach {
				parts = append(parts, join("=", name.Str, slackValue(field)))
			}
		}
	case "shortcut":
		return scalar(request, "callback_id")
	case "message_action":
		about := request.Get("message")
		return join("\n", scalar(request, "callback_id"), quote("about a message", scalar(about, "user", "username"), s.ownWords(about)))
	}
	return join(" ", parts...)
}

// slackValue returns the value of a button, a menu or a form's field.
func slackValue(element gjson.Result) string {
	values := []string{scalar(element, "value", "selected_option.value", "selected_user", "selected_channel",
		"selected_conversation", "selected_date", "selected_time", "selected_date_time"), slackBlocks(element.Get("rich_text_value"))}
	for _, list := range []string{"selected_options.#.value", "selected_users", "selected_channels", "selected_conversations"} {
		for _, value := range element.Get(list).Array() {
			values = append(values, scalarOf(value))
		}
	}
	return join(", ", values...)
}
