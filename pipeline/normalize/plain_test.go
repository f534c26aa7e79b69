package normalize

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestPlainKeepsAnyBody(t *testing.T) {
	for _, tt := range []struct{ body, text, raw string }{
		{`{"title":"Disk full","api_key":"k"}`, "Disk full", `{"title":"Disk full"}`},
		{`{"user":"ana","text":"hi"}`, "hi", `{"user":"ana","text":"hi"}`},
		{`status=down&password=p`, "status=down", `{"status":"down"}`},
		{`user%5Bpassword%5D=p&doc=%3Csecret%3Es%3C%2Fsecret%3E`, "doc=<secret>[redacted]</secret>", `{"doc":"\u003csecret\u003e[redacted]\u003c/secret\u003e"}`},
		{`<token>t</token>`, "<token>[redacted]</token>", `{"body":"\u003ctoken\u003e[redacted]\u003c/token\u003e"}`},
		{"db1 is down\n", "db1 is down", `{"body":"db1 is down\n"}`},
		{`{"token":"t1","a`, `{"token":"[redacted]","a`, `{"body":"{\"token\":\"[redacted]\",\"a"}`},
		{"\xff\x00", "body_base64=/wA=", `{"body_base64":"/wA="}`},
		{"", "[empty request]", `{}`},
	} {
		e, err := Plain(Request{Format: "grafana", Source: "s", Body: []byte(tt.body)})
		if err != nil || e.Kind != event.KindTrigger || e.Text != tt.text || string(e.Raw) != tt.raw {
			t.Errorf("%q gave the %s %q with raw %s, and the error %v", tt.body, e.Kind, e.Text, e.Raw, err)
		}
	}
	if _, err := Plain(Request{}); err == nil {
		t.Error("a request with no source gave an event")
	}
}

func FuzzPlain(f *testing.F) {
	for _, body := range []string{`{"id":1}`, "a=1&payload=2", `{"token":"`, "\xff"} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		e, err := Plain(Request{Source: "s", Body: body})
		if err != nil {
			t.Fatal(err)
		}
		checkEvents(t, []event.Event{e})
	})
}
