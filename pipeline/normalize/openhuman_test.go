package normalize_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// wrapped is a Composio trigger as OpenHuman sends it to Ingest.
func wrapped(atMS uint64, id, toolkit, slug, payload string) event.Event {
	source, label := "composio:"+toolkit, "composio/"+toolkit+"/"+slug
	return event.Event{
		ID: id, Source: source, Conversation: source + ":" + id, Sender: event.Sender{ID: source}, Kind: event.KindTrigger,
		Text: label + " " + payload[:min(len(payload), 512)], ReceivedAtMS: start + atMS,
		Raw: fmt.Appendf(nil, `{"kind":"composio","toolkit":%q,"trigger":%q,"external_id":%q,"display_label":%q,"payload":%s,"received_at_ms":%d}`,
			toolkit, slug, id, label, payload, start+atMS),
	}
}

func wrappedMail(atMS uint64, id, message, labels string) event.Event {
	return wrapped(atMS, id, "gmail", "GMAIL_NEW_GMAIL_MESSAGE", fmt.Sprintf(
		`{"message_id":%q,"thread_id":"t1","sender":"Al <al@x.example>","label_ids":[%s],"subject":"Order","message_text":"About %[1]s"}`, message, labels))
}

func TestUnwrap(t *testing.T) {
	mapping := []config.Mapping{{Match: "FORUM_*", Kind: event.KindMessage, ID: "id", EditOf: "first", Text: []string{"text"}}}
	const week = 7 * 24 * 3600_000
	hook := wrapped(0, "u1", "x", "X", `{"api_key":"SECRET","n":1}`)
	hook.Source, hook.Raw = "webhook:t9", []byte(`{"kind":"webhook","tunnel_id":"t9","payload":{"api_key":"SECRET","n":1}}`)
	ownWords := wrapped(0, "u1", "sheets", "SHEETS_ROW", `{}`)
	ownWords.Text = "a row was added"
	external := wrapped(0, "u1", "x", "X", `{"api_key":"k"}`)
	external.Source = "external:x"
	for _, tt := range []struct {
		name   string
		event  event.Event
		change func(*event.Event)
	}{
		{"a mail", wrappedMail(0, "u1", "a1", `"INBOX"`), func(e *event.Event) {
			e.Conversation, e.Text, e.Sender = "t1", "Order - About a1", event.Sender{ID: "al@x.example", Display: "Al"}
			e.Dedupe = event.Dedupe{Key: "a1", WindowMS: week}
		}},
		{"a slug without its toolkit", wrapped(0, "u1", "gmail", "NEW_MAIL", `{"subject":"Hi","label_ids":["DRAFT"]}`), func(e *event.Event) {
			e.Text, e.Sender.Self, e.Dedupe = "Hi", true, event.Dedupe{Key: "u1:own", WindowMS: week}
		}},
		{"a direct message", wrapped(0, "u1", "slack", "SLACK_DIRECT_MESSAGE_RECEIVED",
			`{"channel":"D1","user":"U7","text":"hi","ts":"1.5","files":[{"id":"F1"}]}`), func(e *event.Event) {
			e.Kind, e.Direct, e.Conversation, e.Text, e.Sender.ID = event.KindMessage, true, "D1", "hi", "U7"
			e.Media, e.Dedupe = []event.Media{{Kind: "file", URI: "slack:file/F1"}}, event.Dedupe{Key: "D1:1.5", WindowMS: week}
		}},
		{"a mapped edit", wrapped(0, "u1", "forum", "FORUM_POST", `{"id":"13","first":"12","text":"b"}`), func(e *event.Event) {
			e.Conversation, e.Text, e.Dedupe = "composio:forum:12", "b", event.Dedupe{Key: "13", WindowMS: week}
		}},
		{"unknown data with a credential", wrapped(0, "u1", "sheets", "SHEETS_ROW", `{"access_token":"SECRET","n":3}`), func(e *event.Event) {
			e.Text, e.Raw = "SHEETS_ROW: n=3", []byte(strings.Replace(string(e.Raw), `"access_token":"SECRET",`, "", 1))
		}},
		{"a webhook with a credential", hook, func(e *event.Event) {
			e.Text, e.Raw = `composio/x/X {"api_key":"[redacted]","n":1}`, []byte(`{"kind":"webhook","tunnel_id":"t9","payload":{"n":1}}`)
		}},
		{"a caller's own words", ownWords, func(*event.Event) {}},
		{"another kind of source", external, func(*event.Event) {}},
		{"a raw that is not JSON", wrapped(0, "u1", "gmail", "NEW_MAIL", `{"subject":"Hi",}`), func(*event.Event) {}},
		{"a text that would not fit beside its raw", wrapped(0, "u1", "forum", "FORUM_POST", `{"text":"`+strings.Repeat("a", 400<<10)+`"}`), func(*event.Event) {}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			want := tt.event
			tt.change(&want)
			once := normalize.Unwrap(tt.event, mapping)
			if diff := cmp.Diff(want, once); diff != "" {
				t.Errorf("(-want +got):\n%.2000s", diff)
			}
			if twice := normalize.Unwrap(once, mapping); !cmp.Equal(once, twice) {
				t.Errorf("a second call changes it:\n%.2000s", cmp.Diff(once, twice))
			}
		})
	}
}

// These are scenarios E1, E2 and E7, as OpenHuman sends them.
func TestOpenHumansMail(t *testing.T) {
	events := []event.Event{
		wrappedMail(0, "u1", "a1", `"INBOX"`), wrappedMail(3000, "u2", "a1", `"INBOX"`), wrappedMail(20_000, "u3", "a2", `"DRAFT"`),
		wrappedMail(30_000, "u4", "a3", `"SENT"`), wrappedMail(300_000, "u5", "a1", `"INBOX"`), wrappedMail(7200_000, "u6", "a4", `"SENT","INBOX"`),
	}
	replayed, err := pipeline.Replay(t.Context(), config.Default(), slices.Values(events))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range replayed.Events {
		got = append(got, e.Outcome.Event.ID+" "+string(e.Outcome.Disposition))
	}
	want := []string{"u1 delivered", "u2 duplicate", "u3 dropped", "u4 dropped", "u5 duplicate", "u6 delivered"}
	if !slices.Equal(got, want) || len(replayed.Turns) != 2 {
		t.Errorf("got %v in %d turns, want %v in 2", got, len(replayed.Turns), want)
	}
}

// A standby passes the mail to the owner, and a later pipeline reads the store.
func TestAMailIsKnownAcrossInstances(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memory.New()
		ingest := func(id string, want event.Disposition) *pipeline.Pipeline {
			p, err := pipeline.Open(t.Context(), store.Reopen(), pipeline.Options{Host: pipeline.HostFunc(acceptAll)})
			if err != nil {
				t.Fatal(err)
			}
			mail := wrappedMail(0, id, "a1", `"INBOX"`)
			if results, err := p.Ingest(t.Context(), mail); err != nil || results[0].Event != mail.Ref() || results[0].Disposition != want {
				t.Errorf("%s: got %+v, %v; want %s", id, results, err, want)
			}
			return p
		}
		owner := ingest("u1", event.Accepted)
		standby := ingest("u2", event.Duplicate)
		if err := errors.Join(standby.Close(t.Context()), owner.Close(t.Context())); err != nil {
			t.Error(err)
		}
		if err := ingest("u3", event.Duplicate).Close(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func acceptAll(context.Context, event.Turn) (event.Answer, error) {
	return event.Answer{Status: event.StatusAccepted}, nil
}

func FuzzUnwrap(f *testing.F) {
	f.Add("gmail", "NEW_MAIL", string(wrappedMail(0, "u1", "a1", `"SENT"`).Raw))
	f.Add("slack", "SLACK_RECEIVE_MESSAGE", `{"channel":"C1","ts":"1.5","thread_ts":"1.1","token":"SECRET"}`)
	f.Fuzz(func(t *testing.T, toolkit, slug, payload string) {
		e := wrapped(0, "u1", toolkit, slug, payload)
		if got := normalize.Unwrap(e, nil); got.Ref() != e.Ref() || got.Conversation == "" || got.Sender.ID == "" {
			t.Errorf("got %+v", got)
		}
	})
}
