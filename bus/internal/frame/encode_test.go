package frame

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEncodeKeepsTheHeaderAndTheBody(t *testing.T) {
	h := Header{Kind: Error, Serial: 2, ReplySerial: 1, Destination: ":1.7", ErrorName: `needs "escapes"`, Confidential: true}
	body := `["` + strings.Repeat("x", 4096) + `",1.50]`
	data, err := h.Encode(json.RawMessage(body))
	if err != nil {
		t.Fatal(err)
	}
	if f, err := Split(data); err != nil || f.Header != h || string(f.Body) != body {
		t.Fatalf("a body of %d bytes came back as %d under %+v: %v", len(body), len(f.Body), f.Header, err)
	}
}

func TestEncodeLeavesOutAnEmptyBody(t *testing.T) {
	const want = `{"header":{"kind":"method_return","serial":1}}`
	if data, err := (&Header{Kind: Return, Serial: 1}).Encode(nil); err != nil || string(data) != want {
		t.Errorf("got %s and %v, want %s", data, err, want)
	}
}

func TestEncodeRefusesWhatAHostWould(t *testing.T) {
	if data, err := (&Header{Kind: Call, Member: "no spaces"}).Encode(nil); err == nil {
		t.Errorf("a bad member was encoded: %s", data)
	}
	if data, err := (&Header{Kind: Call}).Encode(json.RawMessage("1e309")); err == nil {
		t.Errorf("a number beyond float64 was encoded: %s", data)
	}
}
