package normalize_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

const start = 1800000000000

// telegram is an update for a bot, at a time after the start.
func telegram(bot string, atMS int64, update int, kind, message string) normalize.Request {
	return normalize.Request{
		Format: "telegram", Source: "channel:telegram", NowMS: start + atMS, Agent: normalize.Agent{ID: bot, Name: "tiny_bot"},
		Body: fmt.Appendf(nil, `{"update_id":%d,%q:{"from":{"id":7},%s}}`, update, kind, message),
	}
}

func slack(atMS int64, fields string) normalize.Request {
	return normalize.Request{
		Format: "slack", Source: "channel:slack", NowMS: start + atMS, Agent: normalize.Agent{ID: "UBOT"},
		Body: fmt.Appendf(nil, `{"type":"event_callback","team_id":"T1","event_id":"Ev%d","event":{"channel":"C1",%s}}`, atMS, fields),
	}
}

func discord(atMS int64, kind, fields string) normalize.Request {
	return normalize.Request{
		Format: "discord", Source: "channel:discord", NowMS: start + atMS, Agent: normalize.Agent{ID: "900"},
		Body: fmt.Appendf(nil, `{"op":0,"t":%q,"d":{"id":"5","channel_id":"20","guild_id":"30",%s}}`, kind, fields),
	}
}

func github(atMS int64, action string) normalize.Request {
	return normalize.Request{
		Format: "github", Source: "webhook:github", NowMS: start + atMS, Agent: normalize.Agent{Name: "tiny"},
		Body: fmt.Appendf(nil, `{"action":%q,"issue":{"number":3},"comment":{"id":41,"body":"@tiny hi"},"sender":{"login":"ana"}}`, action),
	}
}

func TestScenarios(t *testing.T) {
	const (
		private = `"message_id":5,"text":"hi","chat":{"type":"private","id":`
		group   = `"chat":{"type":"supergroup","id":-1},`
		named   = `"text":"@tiny_bot hi","entities":[{"type":"mention","offset":0,"length":9}]`
		photo   = group + `"media_group_id":"g","photo":[{"file_id":"f"}],`

		mention = `"user":"U1","ts":"1.5","text":"<@UBOT> see <https://a.example>"`
		own     = `"user":"UBOT","bot_id":"B1","ts":"2.5","text":"<https://b.example>"`
		preview = `"type":"message","subtype":"message_changed","ts":"9.9","previous_message":{%s},` +
			`"message":{%[1]s,"attachments":[{"from_url":"https://a.example","title":"A page"}]}`
	)
	type requests = []normalize.Request
	type fates = []event.Disposition
	for _, tt := range []struct {
		name     string
		requests requests
		fates    fates
		// turns holds the number of events in each turn. All are interactive.
		turns []int
	}{
		{"C1 a message comes again under a new update id", requests{
			telegram("A", 0, 1, "message", private+`1}`), telegram("A", 9000, 2, "message", private+`1}`),
		}, fates{event.Delivered, event.Duplicate}, []int{1}},
		{"C2 one message number in other chats and bots", requests{
			telegram("A", 0, 1, "message", private+`1}`), telegram("A", 9000, 2, "message", private+`2}`), telegram("B", 18000, 1, "message", private+`1}`),
		}, fates{event.Delivered, event.Delivered, event.Delivered}, []int{1, 1, 1}},
		{"C3 a reply outside any topic stays in the chat's thread", requests{
			telegram("A", 0, 1, "message", group+`"message_id":5,`+named),
			telegram("A", 300, 2, "message", group+`"message_id":6,"message_thread_id":4,"reply_to_message":{"message_id":4},`+named),
		}, fates{event.Delivered, event.Delivered}, []int{2}},
		{"C4 message, then app_mention", requests{
			slack(0, `"type":"message","channel_type":"channel",`+mention), slack(20, `"type":"app_mention",`+mention),
		}, fates{event.Delivered, event.Duplicate}, []int{1}},
		{"C4 app_mention, then message", requests{
			slack(0, `"type":"app_mention",`+mention), slack(20, `"type":"message","channel_type":"channel",`+mention),
		}, fates{event.Delivered, event.Duplicate}, []int{1}},
		{"C5 link previews, on the agent's post too", requests{
			slack(0, `"type":"message",`+mention), slack(9000, fmt.Sprintf(preview, mention)),
			slack(10000, `"type":"message",`+own), slack(11000, fmt.Sprintf(preview, own)),
		}, fates{event.Delivered, event.Dropped}, []int{1}},
		{"C6 a mention after emoji", requests{
			telegram("A", 0, 1, "message", group+`"message_id":5,"text":"🎉🎉é @tiny_bot","entities":[{"type":"mention","offset":6,"length":9}]`),
		}, fates{event.Delivered}, []int{1}},
		{"an album whose second item has the mention", requests{
			telegram("A", 0, 1, "message", photo+`"message_id":5`),
			telegram("A", 20, 2, "message", photo+`"message_id":6,"caption":"@tiny_bot","caption_entities":[{"type":"mention","offset":0,"length":9}]`),
			telegram("A", 40, 3, "message", photo+`"message_id":7`),
		}, fates{event.Delivered, event.Delivered, event.Delivered}, []int{3}},
		{"an edit finds its target", requests{
			telegram("A", 0, 1, "message", private+`1}`), telegram("A", 300, 2, "edited_message", private+`1},"edit_date":9`),
		}, fates{event.Delivered, event.Delivered}, []int{1}},
		{"a delete with no author finds its target", requests{
			discord(0, "MESSAGE_CREATE", `"author":{"id":"7"},"content":"<@900> hi"`), discord(300, "MESSAGE_DELETE", `"x":0`),
		}, fates{event.Dropped, event.Dropped}, nil},
		{"a delete that names no thread finds its target", requests{
			slack(0, `"type":"message","thread_ts":"1.1",`+mention), slack(300, `"type":"message","subtype":"message_deleted","deleted_ts":"1.5"`),
		}, fates{event.Dropped, event.Dropped}, nil},
		{"a comment's delete finds it", requests{github(0, "created"), github(300, "deleted")}, fates{event.Dropped, event.Dropped}, nil},
		{"Discord's chatter is context", requests{discord(0, "TYPING_START", `"user_id":"7"`)}, fates{event.Context}, nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var events []event.Event
			for _, r := range tt.requests {
				more, err := normalize.Events(r)
				if err != nil {
					t.Fatal(err)
				}
				events = append(events, more...)
			}
			replayed, err := pipeline.Replay(t.Context(), config.Default(), slices.Values(events))
			if err != nil {
				t.Fatal(err)
			}
			var got fates
			for _, e := range replayed.Events {
				got = append(got, e.Outcome.Disposition)
			}
			var turns []int
			for _, turn := range replayed.Turns {
				turns = append(turns, turn.Events)
				if turn.Lane != event.LaneInteractive {
					t.Errorf("turn %s is not interactive", turn.ID)
				}
			}
			if !cmp.Equal(got, tt.fates) || !cmp.Equal(turns, tt.turns) {
				t.Errorf("got %v in turns of %v, want %v in turns of %v", got, turns, tt.fates, tt.turns)
			}
		})
	}
}
