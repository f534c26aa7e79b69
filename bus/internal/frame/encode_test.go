package frame

import (
	"errors"
	"strings"
	"testing"
)

func TestEncodeCheckedJoinsItsPartsAtAnySize(t *testing.T) {
	h := Header{Kind: Error, Serial: 2, ReplySerial: 1, Destination: ":1.7", ErrorName: `needs "escapes"`, Confidential: true}
	var held [][]byte
	var want []string
	for size := spareBytes - 300; size < spareBytes+10; size++ {
		text := `"` + strings.Repeat("x", size) + `"`
		data, err := h.EncodeChecked([]byte("["), []byte(text), []byte("]"))
		if err != nil {
			t.Fatal(err)
		}
		if size%2 == 0 {
			Recycle(data) // which must spoil none of the others
		} else {
			held, want = append(held, data), append(want, "["+text+"]")
		}
	}
	for i, data := range held {
		if f, err := Parse(data); err != nil || f.Header != h || string(f.Body) != want[i] {
			t.Fatalf("a body of %d bytes came back as %d under %+v: %v", len(want[i]), len(f.Body), f.Header, err)
		}
	}
}

func TestEncodeCheckedLeavesOutAnEmptyBody(t *testing.T) {
	const want = `{"header":{"kind":"method_return","serial":1}}`
	for _, body := range []string{"", "null"} {
		if data, err := (&Header{Kind: Return, Serial: 1}).EncodeChecked([]byte(body)); err != nil || string(data) != want {
			t.Errorf("%q: got %s and %v, want %s", body, data, err, want)
		}
	}
}

func TestEncodeCheckedRefusesWhatAHostWould(t *testing.T) {
	if data, err := (&Header{Kind: Call, Member: "no spaces"}).EncodeChecked(); err == nil {
		t.Errorf("a bad member was encoded: %s", data)
	}
	// The number overflows only once its parts are joined.
	if _, err := (&Header{Kind: Call}).EncodeChecked([]byte("1"), []byte(strings.Repeat("0", 309))); !errors.Is(err, errNumber) {
		t.Errorf("got %v, want %v", err, errNumber)
	}
}
