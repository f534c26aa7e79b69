package strict

import (
	"reflect"
	"strings"
	"testing"
)

const testSchema = `{"type": "object", "required": ["name"], "properties": {
	"name": {"type": "string", "minLength": 1},
	"mode": {"type": ["string", "null"], "enum": ["on", "off"]},
	"tags": {"type": "array", "minItems": 1, "items": {"type": "boolean"}},
	"one": {"type": "integer", "minimum": 1, "maximum": 1},
	"limits": {"type": "object", "default": {}, "properties": {"max_wait_ms": {"$ref": "#/$defs/time"}}}},
	"$defs": {"time": {"type": "integer", "minimum": 1, "maximum": 18446744073709551615, "default": 5}}}`

type settings struct {
	Name   string
	Mode   *string
	Tags   []bool
	Limits struct {
		MaxWaitMS uint64 `json:"max_wait_ms"`
	}
}

func decode(t *testing.T, document string) (v settings, err error) {
	t.Helper()
	s, err := Compile([]byte(testSchema))
	if err != nil {
		t.Fatal(err)
	}
	err = s.Decode([]byte(document), &v)
	return v, err
}

func TestDecodeFillsDefaultsAndKeepsDigits(t *testing.T) {
	for document, wait := range map[string]uint64{
		`{"name":"a","mode":null,"tags":[true]}`:                                   5,
		`{"name":"a","tags":[true],"limits":{"max_wait_ms":18446744073709551615}}`: 1<<64 - 1,
	} {
		want := settings{Name: "a", Tags: []bool{true}}
		want.Limits.MaxWaitMS = wait
		if got, err := decode(t, document); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", document, got, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for document, want := range map[string]string{
		" \n":                          "(root): must be an object, but the document is empty",
		`[]`:                           "(root): must be an object, not a list",
		`{} {}`:                        "(root): line 1, column 4: invalid character '{' after top-level value",
		"{\n\"name\":\"é\xff\"}":       "(root): line 2, column 10: the text is not UTF-8",
		"{\"name\":\"a\",\n}":          "(root): line 2, column 1: JSON allows no comma before '}'",
		"// mine\n{}":                  "JSON has no comments",
		`{“name”:1}`:                   `(root): line 1, column 2: unexpected character '“' (U+201C)`,
		`{}`:                           "name: is required",
		`{"name":""}`:                  "name: must not be empty",
		`{"name":null}`:                "name: must be a string, not null",
		`{"name":"a","n\u0061me":"b"}`: "name: the key appears twice",
		`{"mode":"On"}`:                `mode: must be one of on, off, not "On"`,
		`{"tags":[]}`:                  "tags: must list at least 1",
		`{"tags":[true,1]}`:            "tags[1]: must be true or false, not a number",
		`{"one":2}`:                    "one: must be 1, not 2",
		`{"one":1.0}`:                  "one: must be a whole number in plain digits, not 1.0",
		`{"limits":{"max_wait_ms":0}}`: "limits.max_wait_ms: must be at least 1, not 0",
		`{"limits":{"maxWaitMs":1}}`:   `limits.maxWaitMs: unknown key; did you mean "max_wait_ms"?`,
		`{"naem":1}`:                   `naem: unknown key; did you mean "name"?`,
		`{"a.b\u001b":1}`:              `"a.b\x1b": unknown key; the keys here are limits, mode, name, one, tags`,

		`{"limits":{"max_wait_ms":1` + strings.Repeat("0", 1e5) + `}}`: "must be from 1 to 18446744073709551615",
		`{"tags":` + strings.Repeat("[", 1e5):                          "exceeded max depth",
	} {
		if _, err := decode(t, document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q\ngot  %v\nwant %s", document, err, want)
		}
	}
}

func TestCompileRefusesBadSchemas(t *testing.T) {
	for _, schema := range []string{`{"type":1}`, `{"properties":{"a":{"$ref":"#/$defs/b"}}}`} {
		if _, err := Compile([]byte(schema)); err == nil {
			t.Errorf("%s compiles", schema)
		}
	}
}
