package redact

import (
	"encoding/json"
	"regexp"
	"strings"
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

func TestMessageMasksPairsAndURLsInRaw(t *testing.T) {
	// What must be masked is marked as «…».
	for _, marked := range []string{
		`{"headers":[{"name":"Accept","value":"*/*"},{"name":"Authorization", "value" : "«Bearer x»"}]}`,
		`[{"Value":"«x»","type":"text","Key":"DB_PASSWORD"},{"value":"kept"}]`,
		`{"name":"Set-Cookie","value":"«a=b»"}`,
		`[{"name":"DB_PASSWORD","meta":{"a":1},"value":"«x»"},{"title":"API key","value":"«x»"}]`,
		`[{"name":"token"},{"value":"kept"},{"name":"token","value":5},{"name":"token","other":{"value":"kept"}}]`,
		`{"env":["HOME=/root", "API_KEY=«a b»","Cookie: «a=b»","TOKEN=","the token=kept","secret:read","/file?token=kept"]}`,
		`{"dsn":"postgres://app:«x»@db/x","php":"amqp:\/\/app:«a\u0026b»@mq\/","next":"http://db:80","to":"al@x.example"}`,
	} {
		raw := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(marked, mask)
		if _, got := Message("", []byte(raw)); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestURLPasswords(t *testing.T) {
	for text, want := range map[string]string{
		`no postgres://app:S3cret@db:5432/x, redis://:1234@cache`: `no postgres://app:[redacted]@db:5432/x, redis://:[redacted]@cache`,
		`smtp://al@x.example:p@s#s:?@mail`:                        `smtp://al@x.example:[redacted]@mail`,
		`cut at postgres://app:S3cr…`:                             `cut at postgres://app:[redacted]…`,
	} {
		if got := URLPasswords(text); got != want || Text(text) != want || Text(want) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, text := range []string{
		`https://db:8080/@al`, `http://db:80?to=al@x.example`, `<http://db:80|al@x.example>`, `http://db:80 al@x.example`, `http://[::1]:80,al@x`,
		`ssh://git@host:22/a`, `http://db:80…`, `docker://alpine:edge@sha256:ab12`, `a/b:c@d`,
		`site=https://shop.example,status:down,owner=al@x.example`, `https://api.example:8443に接続できません。担当ops@x.exampleへ`,
		`访问https://pay.example失败，错误:数据库宕机，请联系ops@x.example`,
	} {
		if got := URLPasswords(text); got != text {
			t.Errorf("%s became %s", text, got)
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
		`[{"name":"Cookie","value":"cut-sho`:   `[{"name":"Cookie","value":"[redacted]`,
		`key=API_KEY value=x name=n value=1`:   `key=API_KEY value=[redacted] name=n value=1`,
		`the token expired at 10:00`:           `the token expired at 10:00`,
	} {
		if got := Text(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"token":"a", "b":[{"secret":{"c":1},"d":2}],"password":"e"}`))
	f.Add([]byte(`[{"value":"a","secret":"b","name":"token"},"TOKEN=c","x:\/\/d:e\u0026@f"]`))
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
