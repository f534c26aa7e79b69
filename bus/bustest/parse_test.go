package bustest

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

const everyKey = `{"header":{"kind":"error","serial":18446744073709551615,"reply_serial":2,"sender":":1.1",` +
	`"expected_responder":":1.2","destination":"a.b-c","path":"/a/b","interface":"a.b","member":"M",` +
	`"error_name":"a.E","confidential":true,"sensitive":true,"stream_reply":true},"body":["\\","]\""]}`

func TestFramesThatAHostRefuses(t *testing.T) {
	const start = `{"header":{"kind":"signal","serial":1`
	for _, data := range []string{
		``, `[]`, `{}`, `{"header":null}`, `{"header":{"kind":"signal"}}`, `{"header":{"serial":1}}`,
		`{"header":{"kind":"Signal","serial":1}}`, `{"header":{"kind":"signal","serial":-1}}`,
		`{"header":{"kind":"signal","serial":1.0}}`, start + `,"serial":1}}`, start + `,"path":""}}`,
		start + `,"path":"/a/"}}`, start + `,"member":7}}`, start + `,"confidential":null}}`, start + `,"x":1e999}}`,
		start + `}} x`, start + `},"body":}`, start + `},"body":"a}`, start + `},"body":1,"body":1}`,
	} {
		if _, err := parseFrame([]byte(data)); err == nil {
			t.Errorf("%s was parsed", data)
		}
	}
}

func FuzzParseFrame(f *testing.F) {
	f.Add([]byte(everyKey))
	f.Fuzz(func(t *testing.T, data []byte) {
		split, splitErr := frame.Split(data)
		parsed, err := parseFrame(data)
		if err != nil {
			return
		}
		if !json.Valid(data) || splitErr != nil || !reflect.DeepEqual(split, parsed) {
			t.Fatalf("Parse gives %+v, and Split %+v, %v", parsed, split, splitErr)
		}
		if again, err := parseFrame(encodeFrame(&parsed)); err != nil || again.Header != parsed.Header {
			t.Fatalf("%+v came back as %+v, %v", parsed, again, err)
		}
	})
}
