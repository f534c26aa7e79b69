package portable

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCheckNamesTheCauseWithoutQuotingTheText(t *testing.T) {
	for text, want := range map[string]string{
		``:                       "invalid JSON: it ends too soon",
		`{"secret":[1`:           "invalid JSON: it ends too soon",
		`{} {}`:                  "invalid JSON: more follows the value that ends at byte 2",
		`[secret]`:               "invalid JSON: an unexpected character at byte 2",
		`"\secret"`:              "invalid JSON: a bad escape at byte 2",
		"\"secret\xff\"":         "holds invalid UTF-8",
		`"\ud800secret"`:         "holds a lone surrogate, which is half a character",
		`"\ud800"`:               "holds a lone surrogate, which is half a character",
		`[0, 1e309]`:             errNumber.Error(),
		strings.Repeat("9", 309): errNumber.Error(),
		nested(4):                "has nesting beyond the limit of 3 levels",
	} {
		if err := Check([]byte(text), 3); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if err := Explain(io.ErrClosedPipe); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Explain hid an error that is not about syntax: %v", err)
	}
}

// escapes matches each escape of valid JSON, and captures a lone surrogate.
var escapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

// parseable restates the host's rules on top of encoding/json.
func parseable(data []byte, maxDepth int) bool {
	if !json.Valid(data) || !utf8.Valid(data) {
		return false
	}
	for _, m := range escapes.FindAllSubmatch(data, -1) {
		if m[1] != nil {
			return false
		}
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	for depth := 0; depth <= maxDepth; {
		token, err := dec.Token()
		if err != nil {
			return true
		}
		switch token := token.(type) {
		case json.Number:
			if _, err := strconv.ParseFloat(string(token), 64); err != nil {
				return false
			}
		case json.Delim:
			if depth++; token == '}' || token == ']' {
				depth -= 2
			}
		}
	}
	return false
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{
		` [1, -0.5e+3, "a b\u00e9\ud83d\ude00", {"k" : null, "k": 1e2}] `, `"\\ud800"`, `0e999`, `01`, `[1,]`, `7`,
		`1.7976931348623158e308`, `17.976931348623159e307`, nested(100), nested(101),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if err, want := Check(text, 100), parseable(text, 100); (err == nil) != want {
			t.Fatalf("Check(%q) = %v, but parseable = %v", text, err, want)
		}
	})
}
