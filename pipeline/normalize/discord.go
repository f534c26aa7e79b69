package normalize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Discord's numbers for a direct channel and a reply.
const (
	discordDM    = "1"
	discordReply = "19"
)

// discord reads the gateway messages of one bot.
type discord struct {
	request *Request
	agent   Agent
}

// readDiscord takes a gateway message, the bare message object that a client
// library hands to its caller, or the body of a request to an interactions endpoint.
func readDiscord(r *Request, body gjson.Result) ([]event.Event, error) {
	name, data := body.Get("t").Str, body.Get("d")
	switch op := scalar(body, "op"); {
	case op != "" && op != "0", name == "READY", name == "RESUMED", name == "VOICE_SERVER_UPDATE", name == "VOICE_STATE_UPDATE":
		return nil, nil // These manage a connection, and hold its credentials.
	case name == "" && lacks(body, "id", "channel_id", "author.id") == nil:
		name, data = "MESSAGE_CREATE", body
	case name == "" && isBareInteraction(body):
		name, data = "INTERACTION_CREATE", body
	case name == "" || !data.Exists():
		return nil, errors.New("has no t and d")
	}
	events, err := discord{r, r.Agent}.events(name, data, body)
	if err != nil {
		return nil, fmt.Errorf("has a %s that %w", name, err)
	}
	if name != "INTERACTION_CREATE" {
		body = gjson.ParseBytes(redact.JSON([]byte(body.Raw), anyCredential))
	}
	return from(body, events...), nil
}

func (d discord) events(name string, data, body gjson.Result) ([]event.Event, error) {
	switch name {
	case "MESSAGE_CREATE":
		return []event.Event{d.message(data)}, lacks(data, "id", "channel_id")
	case "MESSAGE_UPDATE":
		// A link preview or a pin is an update too, but leaves the time of the
		// last edit, and so its id, unchanged.
		when := scalar(data, "edited_timestamp")
		if when == "" || !data.Get("content").Exists() {
			return nil, nil
		}
		return []event.Event{editOf(d.message(data), strings.ReplaceAll(when, ":", ""))}, lacks(data, "id", "channel_id")
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		deletes, err := deletesOf(discordChannel(data), firstOf(data, "ids", "id"), d.messageID)
		return deletes, cmp.Or(err, lacks(data, "channel_id"))
	case "MESSAGE_REACTION_ADD", "MESSAGE_REACTION_REMOVE":
		return []event.Event{d.reaction(data, scalar(body, "s"), name == "MESSAGE_REACTION_ADD")}, lacks(data, "message_id", "channel_id")
	case "INTERACTION_CREATE":
		return d.interaction(data)
	case "GUILD_CREATE", "GUILD_UPDATE", "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		d.request.Roles.learn(d.agent.ID, slices.Concat(data.Get("roles").Array(), data.Get("role").Array()))
	}
	// The gateway reports typing, presence and much else. It ends as context,
	// outside any channel so that it pushes no real talk out.
	return []event.Event{{ID: key(d.agent.ID, hash(body.Raw)), Kind: event.KindMessage, Text: summarize(words(name), data)}}, nil
}

func (d discord) messageID(id string) string {
	if id == "" {
		return ""
	}
	return key(d.agent.ID, id)
}

// discordChannel starts an event. A thread is a channel of its own.
func discordChannel(data gjson.Result) event.Event {
	kind := scalar(data, "channel_type", "channel.type")
	return event.Event{
		Conversation: scalar(data, "channel_id", "channel.id"),
		Direct:       kind == discordDM || kind == "" && scalar(data, "guild_id") == "",
	}
}

// isAgent goes by name only if the id is unknown, because a webhook can post
// under any name.
func (d discord) isAgent(user gjson.Result) bool {
	if d.agent.ID != "" {
		return d.agent.ID == scalar(user, "id")
	}
	return d.agent.is("", scalar(user, "username"))
}

func (d discord) isAgentRole(role gjson.Result) bool {
	id := scalarOf(role)
	return slices.Contains(d.agent.Groups, id) || d.request.Roles.belongsTo(d.agent.ID, id)
}

func (d discord) sender(user, member gjson.Result) event.Sender {
	return event.Sender{
		ID: scalar(user, "id"), Display: cmp.Or(scalar(member, "nick"), scalar(user, "global_name", "username")),
		Self: d.isAgent(user), Bot: user.Get("bot").Bool(),
	}
}

func (d discord) message(m gjson.Result) event.Event {
	e := discordChannel(m)
	e.ID, e.Text = d.messageID(scalar(m, "id")), scalar(m, "content")
	e.Sender = d.sender(m.Get("author"), m.Get("member"))
	e.Sender.Bot = e.Sender.Bot || scalar(m, "webhook_id") != ""
	// Forwards and pins have a reference too.
	if scalar(m, "type") == discordReply {
		e.Target = d.messageID(scalar(m, "message_reference.message_id", "referenced_message.id"))
	}
	typed := func(id string) bool {
		return id != "" && (strings.Contains(e.Text, "<@"+id+">") || strings.Contains(e.Text, "<@!"+id+">"))
	}
	// A reply lists the author that it answers as mentioned, typed or not.
	listed := m.Get("mentions").Array()
	at := slices.IndexFunc(listed, d.isAgent)
	mentioned := typed(d.agent.ID) || at >= 0 && (e.Target == "" || typed(scalar(listed[at], "id")))
	mentioned = mentioned || slices.ContainsFunc(m.Get("mention_roles").Array(), d.isAgentRole)
	classify(&e, mentioned, e.Target != "" && (at >= 0 || d.isAgent(m.Get("referenced_message.author"))))

	e.Text, e.Media = discordContent(m, e.Sender.Bot)
	// A forward's snapshot names no author, and its mentions address nobody.
	if forward := m.Get("message_snapshots.0.message"); forward.Exists() {
		text, media := discordContent(forward, true)
		e.Text = join("\n", e.Text, quote("forwarded", "", text))
		e.Media = append(e.Media, media...)
	}
	describeMedia(&e)
	return e
}

// reaction has no time or id of its own. The gateway's sequence number, which a
// resumed connection repeats, tells one that is added again from a redelivery.
func (d discord) reaction(data gjson.Result, sequence string, added bool) event.Event {
	e := discordChannel(data)
	e.Kind, e.Target = event.KindReaction, d.messageID(scalar(data, "message_id"))
	e.Sender = d.sender(data.Get("member.user"), data.Get("member"))
	e.Sender.ID = scalar(data, "user_id")
	e.Sender.Self = e.Sender.Self || d.agent.is(e.Sender.ID, "")
	e.Addressed = added && d.agent.is(scalar(data, "message_author_id"), "")
	e.Text = reactionText(scalar(data, "emoji.name"), added)
	e.ID = e.Target + ":" + key("reaction", e.Sender.ID, hash(e.Text + scalar(data, "emoji.id"))[:8], sequence)
	if sequence == "" {
		d.request.mayRecur(&e, chatCopyWindow)
	}
	return e
}
