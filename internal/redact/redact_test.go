package redact

import (
	"encoding/json"
	"testing"
)

func TestMessage(t *testing.T) {
	for raw, want := range map[string]string{
		`{"token":"a"}`:                                     `{}`,
		`{"token":"a","n":1.50}`:                            `{"n":1.50}`,
		`{"n":1,"token":"a"}`:                               `{"n":1}`,
		`{"token":"a","secret":"b","n":1,"api-key":"c"}`:    `{"n":1}`,
		`{ "token" : "a" , "n" : 1 }`:                       `{ "n" : 1 }`,
		`[{"a":{"accessToken":"a"}},{"b":"token"}]`:         `[{"a":{}},{"b":"token"}]`,
		`{"\u0074oken":"a","token":"b"}`:                    `{}`,
		`{"interactivity":{"a":{"b":1}},"c":["token","d"]}`: `{"c":["token","d"]}`,
		`{"response_urls":[{"response_url":"u"}],"a":"{"}`:  `{"a":"{"}`,
		`{"token":null,"secret":true,"password":""}`:        `{"token":null,"secret":true,"password":""}`,
		`{"next_page_token":"a","tokens":["b"]}`:            `{"next_page_token":"a","tokens":["b"]}`,
		`"token"`:                                           `"token"`,
		`{"token":"a"`:                                      ``,
		`{"token":"a`:                                       ``,
		`{"token":{"a"`:                                     ``,
		``:                                                  ``,
	} {
		data := []byte(raw)
		if _, got := Message("", data); string(got) != want || string(data) != raw {
			t.Errorf("%s became %s and left the original as %s, want %s", raw, got, data, want)
		}
	}
}

func TestTextThatRepeatsACredentialIsMasked(t *testing.T) {
	text, _ := Message("yes, post to https://hooks.example/1", []byte(`{"response_url":"https:\/\/hooks.example\/1","token":"yes"}`))
	if want := "yes, post to [redacted]"; text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1,"bot_token": "xo-1","b":`:      `{"a":1,"bot_token": "[redacted]","b":`,
		`{"token":"cut-sho`:                    `{"token":"[redacted]`,
		`see https://a.example/?token=t1&n=2`:  `see https://a.example/?token=[redacted]&n=2`,
		"Authorization: Bearer t1\nstatus: ok": "Authorization: [redacted]\nstatus: ok",
		`the token expired at 10:00`:           `the token expired at 10:00`,
	} {
		if got := Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"token":"a", "b":[{"secret":{"c":1},"d":2}],"password":"e"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if !json.Valid(data) {
			return
		}
		_, once := Message("", data)
		if _, twice := Message("", once); !json.Valid(once) || string(once) != string(twice) {
			t.Errorf("%s became %s, and then %s", data, once, twice)
		}
	})
}
