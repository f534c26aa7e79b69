package normalize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// slack reads the event of one request.
type slack struct {
	// team starts each id. It is empty in a channel that workspaces share.
	team string
	app  string
	// agentIDs holds the agent's user and bot ids, as far as they are known.
	agentIDs []string
	groups   []string
}

// readSlack takes an Events API request, a command or an interaction, bare or
// in a Socket Mode envelope.
func readSlack(r *Request, body gjson.Result) ([]event.Event, error) {
	request := body
	if slices.Contains([]string{"events_api", "slash_commands", "interactive"}, scalar(body, "type")) {
		request = body.Get("payload")
	}
	switch kind := scalar(request, "type"); {
	case kind == "url_verification" || kind == "hello" || kind == "disconnect" || scalar(request, "ssl_check") != "":
		return nil, nil
	case kind == "block_suggestion":
		return nil, nil // A menu asks for its options at each key that is typed.
	case isSlackInteraction(request):
		return from(body, newSlack(r.Agent, request).interaction(request)), nil
	case kind == "event_callback" || request.Get("event").IsObject():
		if err := lacks(request, "event.type"); err != nil {
			return nil, err
		}
		events, err := newSlack(r.Agent, request).events(request)
		return from(body, events...), err
	case kind != "" && scalar(request, "team_id", "api_app_id", "envelope_id") != "":
		return from(body, event.Event{ID: hash(request.Raw), Kind: event.KindNotification, Text: oneLine(words(kind))}), nil
	}
	return nil, errors.New("has no event")
}

func newSlack(agent Agent, request gjson.Result) slack {
	s := slack{app: scalar(request, "api_app_id"), agentIDs: []string{agent.ID}, groups: agent.Groups}
	// Slack Connect sends one message once for each workspace in its channel.
	if !request.Get("is_ext_shared_channel").Bool() {
		s.team = scalar(request, "team_id", "team.id")
	}
	// A request names the bot user that it is sent to.
	s.agentIDs = append(s.agentIDs, scalar(request, "authorizations.#(is_bot==true).user_id"))
	s.agentIDs = slices.DeleteFunc(s.agentIDs, func(id string) bool { return id == "" })
	return s
}

func (s slack) isAgent(id string) bool { return slices.Contains(s.agentIDs, id) }

func (s slack) events(request gjson.Result) ([]event.Event, error) {
	inner := request.Get("event")
	switch kind := scalar(inner, "type"); {
	case kind == "message" || kind == "app_mention":
		events, err := s.messageEvents(inner)
		if err != nil {
			return nil, fmt.Errorf("has a %s that %w", kind, err)
		}
		s.dedupeAcrossWorkspaces(events)
		return events, nil
	case (kind == "reaction_added" || kind == "reaction_removed") && lacks(inner, "item.channel", "item.ts") == nil:
		return []event.Event{s.reaction(inner, kind == "reaction_added")}, nil
	default:
		user := scalar(inner, "inviter", "user", "user.id", "user_id") // An invitation is the inviter's doing.
		return []event.Event{{
			ID: cmp.Or(scalar(request, "event_id"), hash(request.Raw)), Kind: event.KindNotification,
			Conversation: scalar(inner, "channel", "channel.id", "channel_id"),
			Sender:       event.Sender{ID: user, Self: s.isAgent(user)}, Text: summarize(words(kind), inner),
		}}, nil
	}
}

// dedupeAcrossWorkspaces makes one event of the copies of a message that workspaces send
// for a shared channel, even if their requests do not say that it is shared.
func (s slack) dedupeAcrossWorkspaces(events []event.Event) {
	const window = 10 * time.Minute // It outlasts Slack's retries.
	for i, e := range events {
		events[i].Dedupe = event.Dedupe{Key: strings.TrimPrefix(e.ID, key(s.team)+":"), WindowMS: window.Milliseconds()}
	}
}

func (s slack) messageEvents(inner gjson.Result) ([]event.Event, error) {
	now, before := inner.Get("message"), inner.Get("previous_message")
	switch scalar(inner, "subtype") {
	case "message_replied":
		return nil, nil // it repeats the parent of a reply, which comes by itself
	case "message_deleted":
		return []event.Event{s.deleted(inner, before, scalar(inner, "deleted_ts"))}, lacks(inner, "channel", "deleted_ts")
	case "message_changed":
		if err := lacks(inner, "channel", "message.ts"); err != nil {
			return nil, err
		}
		if scalar(now, "subtype") == "tombstone" { // a deleted message that has replies
			return []event.Event{s.deleted(inner, before, scalar(now, "ts"))}, nil
		}
		// A link preview or a new reply count is a change too, but no edit.
		changed, edited := s.message(inner, now), now.Get("edited").Exists()
		if before.IsObject() {
			edited = content(changed) != content(s.message(inner, before))
		}
		if !edited {
			return nil, nil
		}
		return []event.Event{editOf(changed, cmp.Or(scalar(now, "edited.ts"), scalar(inner, "ts")))}, nil
	}
	e := s.message(inner, inner)
	// A mention also comes as a plain message, and the two share an id. But if
	// the text does not show whom it mentions, that copy ends as context, and
	// must not make this one a duplicate.
	if scalar(inner, "type") == "app_mention" && !e.Addressed && !e.Direct {
		e.ID += ":mention"
		classify(&e, true, false)
	}
	return []event.Event{e}, lacks(inner, "channel", "ts")
}

func (s slack) deleted(inner, message gjson.Result, ts string) event.Event {
	e := s.message(inner, message)
	e.ID = key(s.team, e.Conversation, ts)
	return deleteOf(e)
}

// message reads m, which is the event itself or a message inside it.
func (s slack) message(inner, m gjson.Result) event.Event {
	channel, ts, bot := scalar(inner, "channel"), scalar(m, "ts"), scalar(m, "bot_id")
	e := event.Event{
		ID: key(s.team, channel, ts), Conversation: channel, Direct: slackDirect(channel, scalar(inner, "channel_type")),
		Sender: event.Sender{
			ID:      scalar(m, "user", "bot_id"),
			Display: scalar(m, "user_profile.display_name", "user_profile.real_name", "username", "bot_profile.name"),
			Bot:     bot != "" || scalar(m, "subtype") == "bot_message",
		},
	}
	e.Sender.Self = s.isAgent(e.Sender.ID) || s.isAgent(bot) ||
		bot != "" && s.app != "" && s.app == scalar(m, "app_id", "bot_profile.app_id")
	// A thread's first message gains a thread_ts, but stays in the channel.
	if parent := scalar(m, "thread_ts"); parent != "" && parent != ts {
		e.Thread, e.Target = thread(parent), key(s.team, channel, parent)
	}
	markup := s.markup(m, e.Sender.Bot)
	// Slack announces a new member, the agent too, in the form of a mention.
	announces := strings.HasSuffix(scalar(m, "subtype"), "_join") || strings.HasSuffix(scalar(m, "subtype"), "_leave")
	classify(&e, !announces && s.mentioned(markup), e.Target != "" && s.isAgent(scalar(m, "parent_user_id")))
	// The mentions in a forward address nobody.
	forwards, forwardedFiles := slackForwards(m)
	e.Text = unescapeSlack.Replace(join("\n", markup, forwards))
	e.Media = append(slackFiles(m), forwardedFiles...)
	describeMedia(&e)
	return e
}

// slackDirect falls back on the channel's id, since some events have no type.
func slackDirect(channel, kind string) bool {
	return kind == "im" || kind == "app_home" || kind == "" && strings.HasPrefix(channel, "D")
}

func (s slack) reaction(inner gjson.Result, added bool) event.Event {
	channel, user, emoji := scalar(inner, "item.channel"), scalar(inner, "user"), scalar(inner, "reaction")
	target := key(s.team, channel, scalar(inner, "item.ts"))
	return event.Event{
		ID:   target + ":" + key(scalar(inner, "type"), user, emoji, scalar(inner, "event_ts")),
		Kind: event.KindReaction, Target: target, Conversation: channel, Direct: slackDirect(channel, scalar(inner, "item.channel_type")),
		Sender: event.Sender{ID: user, Self: s.isAgent(user)}, Addressed: added && s.isAgent(scalar(inner, "item_user")),
		Text: reactionText(":"+emoji+":", added),
	}
}
