package textfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
	"unicode/utf8"
)

func encode16(order binary.AppendByteOrder, units ...uint16) (b []byte) {
	for _, u := range units {
		b = order.AppendUint16(b, u)
	}
	return b
}

func encodings(text string) map[string][]byte {
	marked := utf16.Encode([]rune("\uFEFF" + text))
	return map[string][]byte{
		"UTF-8":           []byte(text),
		"UTF-8 marked":    []byte("\uFEFF" + text),
		"UTF-16LE marked": encode16(binary.LittleEndian, marked...),
		"UTF-16BE marked": encode16(binary.BigEndian, marked...),
	}
}

func TestReaderDecodes(t *testing.T) {
	for _, text := range []string{"", "a", "{}", "{\"é\":\"一 😀 \uFFFD\"}\r\n", strings.Repeat("a😀", 1000)} {
		for name, data := range encodings(text) {
			for _, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
				if err := iotest.TestReader(NewReader(r), []byte(text)); err != nil {
					t.Errorf("%s: %.200v", name, err)
				}
			}
		}
	}
}

func TestReaderKeepsDamage(t *testing.T) {
	for in, want := range map[string]string{
		"a\xffb":                  "a\xffb",
		"{}\x00\x00\x00\x00 long": "{}\x00\x00\x00\x00 long",
	} {
		if got, err := io.ReadAll(NewReader(strings.NewReader(in))); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", in, got, err, want)
		}
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	for data, want := range map[string]error{"\xff\xfea\x00": nil, "\xff\xfe\x00\x00a\x00\x00\x00": ErrEncoding, "{\x00}\x00": ErrEncoding, "\x00\x00\xfe\xff": ErrEncoding} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile(path); !errors.Is(err, want) || err == nil && string(got) != "a" {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
		if _, err := first(strings.NewReader(data)); want != nil && !errors.Is(err, want) {
			t.Errorf("%q as values: got %v", data, err)
		}
	}
}

// split lists each value as "line:text", without whitespace, and each bad line as "line!".
func split(t *testing.T, r io.Reader) (got []string) {
	t.Helper()
	for o, err := range Objects(r) {
		switch {
		case errors.Is(err, ErrEncoding):
		case err != nil:
			t.Fatal(err)
		case o.Bad != nil:
			got = append(got, fmt.Sprintf("%d!", o.Line))
		default:
			got = append(got, fmt.Sprintf("%d:%s", o.Line, bytes.Join(bytes.Fields(o.Data), nil)))
		}
	}
	return got
}

func first(r io.Reader) (Object, error) {
	for o, err := range Objects(r) {
		return o, err
	}
	return Object{}, io.EOF
}

func TestObjects(t *testing.T) {
	for _, tt := range []struct{ name, in, want string }{
		{"empty", " \n", ""},
		{"lines", "{\"a\":\"}\\\"\\\\\"}\r\n\r\n{}", `1:{"a":"}\"\\"} 3:{}`},
		{"one array", `[{"a":[{}]},{}]`, `1:{"a":[{}]} 1:{}`},
		{"indented", "{\n \"a\": [\n  {},\n  {}\n ]\n}\n{\n}", `1:{"a":[{},{}]} 7:{}`},
		{"not indented", "[\n{\n\"a\":\n{}\n},\n{}\n]", `2:{"a":{}} 6:{}`},
		{"joined files", "[{}]\n\uFEFF[{}]\n\x1e{}\x1a", "1:{} 2:{} 3:{}"},
		{"prose", "events\n# {}\n{}", "1! 2! 3:{}"},
		{"cut in a string", "{\"a\":\"x\n{}", "1! 2:{}"},
		{"cut after a value", "{\"a\":1\n{}\n", "1! 2:{}"},
		{"cut after a comma", "{\"a\":1,\n{}\n", "1! 2:{}"},
		{"cut before a value", "{\"a\":\n{}\n{}", "1! 2:{} 3:{}"},
		{"cut twice", "{\"a\":[\n{\"b\":\n{}", "1! 2! 3:{}"},
		{"cut at the end", "{}\n{\"a", "1:{} 2!"},
		{"wrong bracket", "{\"a\":[}\n[{}]", "1! 2:{}"},
		{"bad indented element", "[\n  {\n    \"a\": \"x,\n    \"b\": [\n      {}\n    ]\n  },\n  {}\n]", "2! 8:{}"},
		{"bad last element", "[\n  {},\n  {\"a\n]", "2:{} 3!"},
		{"scalars in an array", `[1,"a,b",[{}],{},null]`, "1! 1! 1! 1:{} 1!"},
		{"bad element in one line", `[{"a":1},{"b":x,"c":{"d":"}"}},{}]`, `1:{"a":1} 1! 1:{}`},
		{"bad element with an escaped quote", `[{"b":x,"c":"\"}"},{}]`, `1! 1:{}`},
		{"bad element that never closes", `[{"a":1},{"b":x,"c":{` + "\n[{}]", `1:{"a":1} 1! 2:{}`},
		{"bad line before an indented one", "{x}\n    {}", "1! 2:{}"},
		{"zeros left by a crash", "\x00\x00\x00\x00\x00\n{}", "1! 2:{}"},
		{"unclosed array", "[{},\n", "1:{} 2!"},
		{"too deep", strings.Repeat(`{"a":`, 20_000) + "\n{}", "1! 2:{}"},
	} {
		for encoding, data := range encodings(tt.in) {
			if got := strings.Join(split(t, iotest.HalfReader(bytes.NewReader(data))), " "); got != tt.want {
				t.Errorf("%s in %s: got %s, want %s", tt.name, encoding, got, tt.want)
			}
		}
	}
}

func TestObjectsNamesTheLineOnWhichAnIndentedObjectGoesWrong(t *testing.T) {
	o, _ := first(strings.NewReader("\n{\n \"a\": 1\n \"b\": 2\n}"))
	if want := "invalid JSON: the value that starts here goes wrong on line 4"; o.Line != 2 || fmt.Sprint(o.Bad) != want {
		t.Errorf("got %+v, want %s", o, want)
	}
}

func TestObjectsReportsEachOfManyLinesThatNeverClose(t *testing.T) {
	const lines = 25_000
	if got := split(t, strings.NewReader(strings.Repeat("{\"a\":\n", lines)+"{}")); len(got) != lines+1 || got[lines] != "25001:{}" {
		t.Errorf("got %d results, ending in %s", len(got), got[len(got)-1])
	}
}

func TestOnlyOneObjectIsLimitedInSize(t *testing.T) {
	half := `{"a":"` + strings.Repeat("x", MaxObjectBytes/2) + `"}`
	var got []string
	for o, err := range Objects(strings.NewReader("[" + half + "," + half + "]\n" + `{"b":[` + half + "," + half + "]}\n{}")) {
		got = append(got, fmt.Sprint(o.Line, o.Bad, err))
	}
	if want := []string{"1 <nil> <nil>", "1 <nil> <nil>", "2 the value is over the limit of 16 MiB <nil>", "3 <nil> <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestObjectsDoesNotReadAhead(t *testing.T) {
	broken := errors.New("broken")
	for name, data := range encodings(`{"a":1}{"b"`) {
		waited := false
		next, stop := iter.Pull2(Objects(io.MultiReader(bytes.NewReader(data), readerFunc(func([]byte) (int, error) {
			waited = true
			return 0, broken
		}))))
		if o, err, _ := next(); o.Data == nil || waited {
			t.Errorf("%s: error %v, waited %v", name, err, waited)
		}
		if _, err, _ := next(); !errors.Is(err, broken) {
			t.Errorf("%s: got %v, want the reader's error", name, err)
		}
		stop()
	}
}

func FuzzObjects(f *testing.F) {
	f.Add(`[{"a":"\\\""},{"b":[{}]}]`)
	f.Add("{\"a\":\n{}\n]\xff")
	f.Fuzz(func(t *testing.T, in string) {
		got := split(t, strings.NewReader(in))
		var elements []json.RawMessage
		if json.Unmarshal([]byte(in), &elements) != nil || !strings.Contains(in, "[") || strings.Count(in, "[")+strings.Count(in, "{") > 1000 {
			return
		}
		if !slices.EqualFunc(got, elements, func(g string, e json.RawMessage) bool {
			return e[0] != '{' && strings.HasSuffix(g, "!") || strings.HasSuffix(g, ":"+string(bytes.Join(bytes.Fields(e), nil)))
		}) {
			t.Errorf("got %q, want %q", got, elements)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add("{\"a\":\"😀\"}")
	f.Fuzz(func(t *testing.T, text string) {
		for name, data := range encodings(text) {
			got, err := io.ReadAll(NewReader(bytes.NewReader(data)))
			if strings.HasSuffix(name, "marked") && utf8.ValidString(text) && !errors.Is(err, ErrEncoding) && string(got) != text {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	})
}
