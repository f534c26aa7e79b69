package printable

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain é 一 👩‍💻 \uFFFD C:\\a": "plain é 一 👩‍💻 \uFFFD C:\\a",
		"\x1b]52;c;eA==\a":           `\x1b]52;c;eA==\a`,
		"a\r\n\tb\x00\x7f":           `a\r\n\tb\x00\x7f`,
		"\u009b2J\x9b":               `\u009b2J\x9b`,
		"\u202egpj\u2066\u061c":      `\u202egpj\u2066\u061c`,
		"a\u2028b":                   `a\u2028b`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestWriteJSON(t *testing.T) {
	var out strings.Builder
	if err := WriteJSON(&out, []any{"<é\x7f\u202e", json.RawMessage("\"\u009b\x9b\"")}); err != nil {
		t.Fatal(err)
	}
	if want := "[\"<é\\u007f\\u202e\",\"\\u009b\\ufffd\"]\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
	if WriteJSON(&out, json.RawMessage("{")) == nil {
		t.Error("encoded invalid JSON")
	}
}

func FuzzPrintable(f *testing.F) {
	f.Add("\x1b[2J\u0085\u200f\\\u202e")
	f.Fuzz(func(t *testing.T, s string) {
		var out strings.Builder
		if err := WriteJSON(&out, s); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{Line(s), strings.TrimSuffix(out.String(), "\n")} {
			if !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
				t.Errorf("%q is not safe", text)
			}
		}
		var back string
		if err := json.Unmarshal([]byte(out.String()), &back); err != nil || utf8.ValidString(s) && back != s {
			t.Errorf("%q came back as %q, %v", s, back, err)
		}
	})
}
