package normalize

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Discord's numbers for the interactions that ask the agent nothing.
const (
	discordPing         = "1"
	discordAutocomplete = "4"
)

// maxOptionDepth is more than the nesting of a group's subcommand's option, or
// of a modal's field.
const maxOptionDepth = 6

// isBareInteraction recognises the body that Discord posts to an interactions
// endpoint. Its other HTTP requests have a numbered type too, and an event.
func isBareInteraction(body gjson.Result) bool {
	return body.Get("type").Type == gjson.Number && !body.Get("event").Exists()
}

// discordCredential keeps an interaction's token, with which it is answered.
// readDiscord has already removed the token of any other message.
func discordCredential(m redact.Member) bool {
	return anyCredential(m) && (m.Name != "token" || m.Depth > 2)
}

// interaction reads a slash command, a press of a button, a choice from a menu
// or a filled-in form, which Discord sends only to the bot that it is for.
func (d discord) interaction(data gjson.Result) ([]event.Event, error) {
	if kind := scalar(data, "type"); kind == discordPing || kind == discordAutocomplete {
		return nil, nil
	}
	e := discordChannel(data)
	e.ID = d.messageID(scalar(data, "id"))
	e.Target = d.messageID(scalar(data, "message.id"))
	e.Sender = d.sender(firstOf(data, "member.user", "user"), data.Get("member"))

	input := data.Get("data")
	resolved := newDiscordResolved(input.Get("resolved"))
	parts := []string{cmp.Or(unlessEmpty("/%s", scalar(input, "name")), scalar(input, "custom_id"), placeholder("interaction"))}
	parts = append(parts, resolved.names(input.Get("values")))
	parts = resolved.appendFields(parts, input.Get("options"), maxOptionDepth)
	parts = resolved.appendFields(parts, input.Get("components"), maxOptionDepth)

	// A command from a context menu is about the user or message that was clicked.
	target := scalar(input, "target_id")
	var about string
	if message := input.Get("resolved.messages." + gjson.Escape(target)); target != "" && message.Exists() {
		text, media := discordContent(message, true)
		about, e.Media = quote("about a message", scalar(message, "author.global_name", "author.username"), text), media
	} else {
		parts = append(parts, cmp.Or(resolved[target], target))
	}
	e.Text = join("\n", join(" ", parts...), about)
	for _, file := range input.Get("resolved.attachments").ForEach {
		e.Media = append(e.Media, discordFiles(file)...)
	}
	classify(&e, false, true)
	return []event.Event{e}, lacks(data, "id")
}

// discordResolved gives the name of each user, role, channel and file that an
// interaction refers to by id.
type discordResolved map[string]string

func newDiscordResolved(resolved gjson.Result) discordResolved {
	names := discordResolved{}
	for _, kind := range []string{"users", "roles", "channels", "attachments"} {
		for id, object := range resolved.Get(kind).ForEach {
			if name := scalar(object, "global_name", "username", "name", "filename"); name != "" {
				names[id.Str] = clip(name, maxLabel) + " " + bracketed(id.Str)
			}
		}
	}
	return names
}

// names returns a value, or a list of them, with a name beside each id. A name is
// given only once, so that a small request cannot become a huge text.
func (r discordResolved) names(values gjson.Result) string {
	var all []string
	for _, value := range values.Array() {
		all = append(all, cmp.Or(r[value.Str], value.String()))
		delete(r, value.Str)
	}
	return join(", ", all...)
}

// appendFields appends a command's options or a form's fields as name=value. A
// subcommand has a name and further options, and no value.
func (r discordResolved) appendFields(parts []string, fields gjson.Result, depth int) []string {
	if depth == 0 {
		return parts
	}
	for _, field := range fields.Array() {
		value := cmp.Or(r.names(field.Get("value")), r.names(field.Get("values")))
		parts = append(parts, join("=", scalar(field, "name", "custom_id"), value))
		for _, inner := range []string{"options", "components", "component"} {
			parts = r.appendFields(parts, field.Get(inner), depth-1)
		}
	}
	return parts
}
