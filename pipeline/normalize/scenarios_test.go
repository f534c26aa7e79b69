package normalize_test

import (
	"fmt"
	"slices"
	"strings"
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

func inTeam(team string, r normalize.Request) normalize.Request {
	r.Body = []byte(strings.Replace(string(r.Body), "T1", team, 1))
	return r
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

// mail is a Gmail trigger for the agent desk@firm.example.
func mail(atMS int64, delivery, message, sender, labels string) normalize.Request {
	return normalize.Request{
		Format: "composio", Source: "composio:triggers", NowMS: start + atMS, Agent: normalize.Agent{ID: "desk@firm.example"},
		Body: fmt.Appendf(nil, `{"id":%q,"type":"composio.trigger.message","metadata":{"trigger_slug":"GMAIL_NEW_GMAIL_MESSAGE"},`+
			`"data":{"message_id":%q,"thread_id":"t1","sender":%q,"label_ids":[%s],"subject":"Order","message_text":"About %[2]s"}}`,
			delivery, message, sender, labels),
	}
}

// alerts is an Alertmanager group with one critical alert for each host.
func alerts(atMS int64, hosts ...string) normalize.Request {
	for i, host := range hosts {
		hosts[i] = fmt.Sprintf(`{"status":"firing","fingerprint":%q,"startsAt":"2027-01-15T08:00:00Z",`+
			`"labels":{"alertname":"DiskFull","instance":%[1]q,"severity":"critical"}}`, host)
	}
	return normalize.Request{
		Format: "alertmanager", Source: "webhook:alerts", NowMS: start + atMS, Body: []byte(`{"alerts":[` + strings.Join(hosts, ",") + `]}`),
	}
}

func plain(atMS int64, source, body string) normalize.Request {
	return normalize.Request{Format: "json", Source: source, NowMS: start + atMS, Body: []byte(body)}
}

// replay returns what becomes of requests with the shipped settings.
func replay(t *testing.T, requests []normalize.Request) (fates []event.Disposition, replayed pipeline.Replayed) {
	t.Helper()
	var events []event.Event
	var roles normalize.Roles
	for _, r := range requests {
		r.Roles = &roles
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
	for _, e := range replayed.Events {
		fates = append(fates, e.Outcome.Disposition)
	}
	return fates, replayed
}

func TestRepeatsAndEchoes(t *testing.T) {
	const (
		hour     = 3600_000
		backup   = `{"job":"nightly-backup","status":"failed"}`
		dated    = `{"job":"nightly-backup","status":"failed","timestamp":1800000000}`
		question = `{"session_id":"s1","user":"ana","text":"any news?"}`
		opened   = `{"id":4711,"sender":"bo","text":"Ticket opened"}`
		updated  = `{"id":4711,"sender":"bo","text":"Ticket updated: production is down"}`
		outage   = `{"text":"New alert","attachments":[{"color":"danger","title":"%s is down","text":"CRITICAL: unreachable"}]}`
		customer = "Al <al@x.example>"
		desk     = "Front Desk <desk@firm.example>"
	)
	type requests = []normalize.Request
	type fates = []event.Disposition
	longID := `"` + strings.Repeat("x", 500) + `"`
	for _, tt := range []struct {
		name     string
		requests requests
		fates    fates
		turns    int
	}{
		{"D4 a webhook with no id comes again at once, and a day later", requests{
			plain(0, "webhook:ci", backup), plain(5000, "webhook:ci", backup), plain(24*hour, "webhook:ci", backup),
		}, fates{event.Delivered, event.Duplicate, event.Delivered}, 2},
		{"D4 the copy comes in the next minute", requests{
			plain(58_000, "webhook:ci", backup), plain(63_000, "webhook:ci", backup),
		}, fates{event.Delivered, event.Duplicate}, 1},
		{"a webhook with a time is redelivered a day later", requests{
			plain(0, "webhook:ci", dated), plain(24*hour, "webhook:ci", dated),
		}, fates{event.Delivered, event.Duplicate}, 1},
		{"D5 a person asks the same again", requests{
			plain(0, "web:chat", question), plain(20*hour, "web:chat", question),
		}, fates{event.Delivered, event.Delivered}, 2},
		{"a ticket's id comes with new text, and each message is resent", requests{
			plain(0, "webhook:desk", opened), plain(hour, "webhook:desk", updated), plain(2*hour, "webhook:desk", opened), plain(3*hour, "webhook:desk", updated),
		}, fates{event.Delivered, event.Delivered, event.Duplicate, event.Duplicate}, 2},
		{"a delete finds the bare id of a message in a conversation", requests{
			plain(0, "webhook:chat", `{"id":7,"session":"s1","user":"bo","text":"oops"}`),
			plain(100, "webhook:chat", `{"id":7,"session":"s1","user":"bo","text":"oops","action":"deleted"}`),
		}, fates{event.Dropped, event.Dropped}, 0},
		{"a very long id comes with new text", requests{
			plain(0, "webhook:desk", strings.Replace(opened, "4711", longID, 1)), plain(hour, "webhook:desk", strings.Replace(updated, "4711", longID, 1)),
		}, fates{event.Delivered, event.Delivered}, 2},
		{"a delete finds a bare id that may have been a ticket's", requests{
			plain(0, "webhook:desk", opened), plain(100, "webhook:desk", `{"id":4711,"action":"deleted","sender":"bo","text":"Ticket opened"}`),
		}, fates{event.Dropped, event.Dropped}, 0},
		{"a delete finds the bare id of a web chat's message", requests{
			plain(0, "web:chat", opened), plain(100, "web:chat", `{"kind":"delete","sender":"bo","target_event_id":4711}`),
		}, fates{event.Dropped, event.Dropped}, 0},
		{"two outages have one caption", requests{
			plain(0, "webhook:mon", fmt.Sprintf(outage, "db-1")), plain(200_000, "webhook:mon", fmt.Sprintf(outage, "pay-1")),
		}, fates{event.Delivered, event.Delivered}, 2},
		{"E1 the agent's answer comes back", requests{
			mail(0, "msg_1", "a1", customer, `"INBOX","UNREAD"`), mail(30_000, "msg_2", "a2", desk, `"SENT"`),
		}, fates{event.Delivered, event.Dropped}, 1},
		{"E1 a mail to oneself", requests{mail(0, "msg_1", "a1", desk, `"SENT","INBOX"`)}, fates{event.Delivered}, 1},
		{"E2 a draft", requests{mail(0, "msg_1", "a1", desk, `"DRAFT"`)}, fates{event.Dropped}, 0},
		{"a draft is then sent to oneself", requests{
			mail(0, "msg_1", "a1", desk, `"DRAFT"`), mail(9000, "msg_2", "a1", desk, `"SENT","INBOX"`),
		}, fates{event.Dropped, event.Delivered}, 1},
		{"E7 one mail in three deliveries, and another mail", requests{
			mail(0, "msg_1", "a1", customer, `"INBOX"`), mail(3000, "msg_2", "a1", customer, `"INBOX"`),
			mail(300_000, "msg_3", "a1", customer, `"INBOX"`), mail(2*hour, "msg_4", "a2", customer, `"INBOX"`),
		}, fates{event.Delivered, event.Duplicate, event.Duplicate, event.Delivered}, 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, replayed := replay(t, tt.requests)
			if !cmp.Equal(got, tt.fates) || len(replayed.Turns) != tt.turns {
				t.Errorf("got %v in %d turns, want %v in %d", got, len(replayed.Turns), tt.fates, tt.turns)
			}
		})
	}
}

// Whether an alert that is no duplicate is also news is for the pipeline's own tests.
func TestD13ARedeliveredAlertIsADuplicateAndAReminderIsNot(t *testing.T) {
	fates, _ := replay(t, []normalize.Request{
		alerts(0, "db1"), alerts(5000, "db1"), alerts(300_000, "db1", "db2"), alerts(4*3600_000+300_000, "db1", "db2"),
	})
	var duplicates []bool
	for _, fate := range fates {
		duplicates = append(duplicates, fate == event.Duplicate)
	}
	if want := []bool{false, true, true, false, false, false}; !slices.Equal(duplicates, want) {
		t.Errorf("got %v, want duplicates at %v", fates, want)
	}
}

func TestScenarios(t *testing.T) {
	const (
		private = `"message_id":5,"text":"hi","chat":{"type":"private","id":`
		group   = `"chat":{"type":"supergroup","id":-1},`
		named   = `"text":"@tiny_bot hi","entities":[{"type":"mention","offset":0,"length":9}]`
		photo   = group + `"media_group_id":"g","photo":[{"file_id":"f"}],`
		guild   = `"roles":[{"id":"55","tags":{"bot_id":"900"}},{"id":"56"},{"id":"58","tags":{"bot_id":"901"}}]`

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
		{"two workspaces send one message of their shared channel", requests{
			slack(0, `"type":"message",`+mention), inTeam("T2", slack(20, `"type":"message",`+mention)),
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
		{"F4 a mention of the bot's own role", requests{
			discord(0, "GUILD_CREATE", guild), discord(9000, "MESSAGE_CREATE", `"author":{"id":"7"},"content":"<@&55> is it up?","mention_roles":["55"]`),
		}, fates{event.Context, event.Delivered}, []int{1}},
		{"F4 a mention of other roles", requests{
			discord(0, "GUILD_CREATE", guild), discord(9000, "MESSAGE_CREATE", `"author":{"id":"7"},"content":"<@&56> <@&58> is it up?","mention_roles":["56","58"]`),
		}, fates{event.Context, event.Context}, nil},
		{"each ephemeral message is heard", requests{
			telegram("A", 0, 1, "message", group+`"message_id":0,"ephemeral_message_id":3,"date":1,"text":"a"`),
			telegram("A", 9000, 2, "message", group+`"message_id":0,"ephemeral_message_id":4,"date":10,"text":"b"`),
		}, fates{event.Delivered, event.Delivered}, []int{1, 1}},
		{"Discord's chatter is context", requests{discord(0, "TYPING_START", `"user_id":"7"`)}, fates{event.Context}, nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, replayed := replay(t, tt.requests)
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
