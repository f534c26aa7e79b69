package frame

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// The causes that an error's message must name.
var (
	errDepth     = errors.New("nesting")
	errNumber    = errors.New("64-bit float")
	errSurrogate = errors.New("lone surrogate")
	errUTF8      = errors.New("invalid UTF-8")
	errSyntax    = errors.New("invalid JSON")
)

var bodies = map[string]error{
	` {"a" : [1, -0.5e+3, true, false, null], "a": {}} `: nil,
	`"é \" \\ \/ \b\f\n\r\t \u00e9 \ud83d\ude00 �"`:      nil,
	"1e-999":                       nil,
	"1" + strings.Repeat("0", 308): nil,
	nested(MaxDepth - 1):           nil,

	nested(MaxDepth):               errDepth,
	"1e309":                        errNumber,
	"2" + strings.Repeat("0", 308): errNumber,
	`"\ud800"`:                     errSurrogate,
	`"\udc00\ud800"`:               errSurrogate,
	`{"\ud800\n":1}`:               errSurrogate,
	"\"\xff\"":                     errUTF8,
	"\"\xed\xa0\x80\"":             errUTF8,

	"": errSyntax, "01": errSyntax, "1.": errSyntax, "1e": errSyntax, "-": errSyntax, "tru": errSyntax,
	"[1,]": errSyntax, "[1 2]": errSyntax, `{"a"}`: errSyntax, "{a:1}": errSyntax, "1\x00": errSyntax,
	`"a`: errSyntax, "\"\n\"": errSyntax, `"\x"`: errSyntax, `"\u12"`: errSyntax, `"\u+123"`: errSyntax,
}

func checkBody(body []byte) error {
	_, err := (&Header{Kind: Return}).Encode(json.RawMessage(append([]byte{}, body...)))
	return err
}

func TestCheckBody(t *testing.T) {
	for body, want := range bodies {
		if got := checkBody([]byte(body)); (got == nil) != (want == nil) || (got != nil && !strings.Contains(got.Error(), want.Error())) {
			t.Errorf("%.40q: got %v; want %v", body, got, want)
		}
	}
}

func FuzzCheckBody(f *testing.F) {
	for body := range bodies {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		err := checkBody(body)
		switch valid := json.Valid(body); {
		case err == nil && (!utf8.Valid(body) || json.Unmarshal(body, new(any)) != nil):
			t.Fatal("passed what encoding/json refuses")
		case valid && err != nil && strings.HasPrefix(err.Error(), errSyntax.Error()):
			t.Fatalf("%v, in valid JSON", err)
		}
	})
}

const everyKey = `{"header":{"kind":"error","serial":18446744073709551615,"reply_serial":2,"sender":":1.1",` +
	`"expected_responder":":1.2","destination":"a.b-c","path":"/a/b","interface":"a.b","member":"M",` +
	`"error_name":"a.E","confidential":true,"sensitive":true,"stream_reply":true},"body":["\\","]\""]}`

func TestSplitAndEncodeAgree(t *testing.T) {
	f, err := Split([]byte(everyKey))
	if got, _ := f.Encode(json.RawMessage(f.Body)); err != nil || string(got) != everyKey {
		t.Errorf("got %s, %v", got, err)
	}
	f, err = Split([]byte(` {"body": null , "x":[], "header":{"KIND":1,"k\u0069nd":"signal","serial":0,"path":null,"reply_serial":null,"error_name":""}} `))
	const want = `{"header":{"kind":"signal","serial":0}}`
	if got, _ := f.Encode(nil); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestSplitKeepsTheHeaderOfABodyThatCannotBeDecoded(t *testing.T) {
	const header = `"header":{"kind":"method_call","serial":7}`
	for _, body := range []string{nested(1 << 20), `[1 2]`} {
		for _, data := range []string{`{` + header + `,"body":` + body + `}`, `{"body":` + body + `,` + header + `}`} {
			if f, err := Split([]byte(data)); !errors.Is(err, ErrBody) || f.Serial != 7 || f.Body != nil {
				t.Errorf("%.60s: got %+v, %v", data, f.Header, err)
			}
		}
	}
	for _, data := range []string{`{"body":[1 2]}`, `{` + header + `} x`, `{"header":7}`, `{}`, `{"header":{"kind":"signal","path":"/a/"}}`} {
		if _, err := Split([]byte(data)); err == nil || errors.Is(err, ErrBody) {
			t.Errorf("%s: got %v, want the frame refused as a whole", data, err)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, name := range []string{"", "a", "a.b", "a.1", "a-.b-", "a..b", "a.", ":1", ":1.2", ":1.", ":", "/", "//", "/a/1", "/a-b", "/a/", "_9", "9", "é", "/" + strings.Repeat("a", 255)} {
		f.Add(name)
	}
	grammars := map[*regexp.Regexp]func(string) bool{
		regexp.MustCompile(`^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)+$`): IsInterface,
		regexp.MustCompile(`^:\d+(\.\d+)*$`):                        IsUnique,
		regexp.MustCompile(`^(/|(/\w+)+)$`):                         IsPath,
		regexp.MustCompile(`^[A-Za-z_]\w*$`):                        IsMember,
	}
	f.Fuzz(func(t *testing.T, name string) {
		for grammar, valid := range grammars {
			if want := grammar.MatchString(name) && len(name) <= 255; valid(name) != want {
				t.Errorf("%q against %v: want %v", name, grammar, want)
			}
		}
	})
}
