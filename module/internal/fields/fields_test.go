package fields

import (
	"encoding/json"
	"strings"
	"testing"
)

func readAll(data []byte) (string, error) {
	o := Parse(data).Require("id")
	id, inner := o.String("id"), o.Object("inner")
	o.Strings("ids")
	o.StringMap("headers")
	inner.Bool("on", false)
	inner.Uint32("limit")
	inner.Uint64("until", 0)
	inner.RefuseOthers()
	return id, o.Err()
}

var faults = map[string]string{
	`[]`:                              "(root): must be an object",
	`{"id":"a"`:                       ": ",
	`{"ID":"a"}`:                      "id: is required",
	`{"id":null}`:                     "id: is required",
	`{"id":7}`:                        "id: must be a string",
	`{"id":"a","id":"b"}`:             "id: is given twice",
	`{"id":"\ud800"}`:                 "surrogate",
	"{\"id\":\"\xff\"}":               "UTF-8",
	`{"id":"a","ids":"b"}`:            "ids: must be a list of strings",
	`{"id":"a","headers":{"a":1}}`:    "headers: must be an object of strings",
	`{"id":"a","inner":1}`:            "inner: must be an object",
	`{"id":"a","inner":{"on":"yes"}}`: "inner.on: must be true or false",
	`{"id":"a","inner":{"limit":4294967296}}`: "inner.limit: must be a whole number from 0 to 4294967295",
	`{"id":"a","inner":{"until":-1}}`:         "inner.until: must be a whole number",
	`{"id":"a","inner":{"Limit":1}}`:          `inner.Limit: unknown key; the nearest is "limit"`,
}

func TestFaultsNameTheirPath(t *testing.T) {
	for data, want := range faults {
		if _, err := readAll([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %s", data, err, want)
		}
	}
	if id, err := readAll([]byte(`{"id":"a","other":1,"inner":{"until":18446744073709551615,"on":null}}`)); id != "a" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
}

func FuzzParse(f *testing.F) {
	for data := range faults {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want map[string]any
		if id, err := readAll(data); err == nil && (json.Unmarshal(data, &want) != nil || want["id"] != id) {
			t.Fatalf("read the id %q, and encoding/json %v", id, want)
		}
	})
}
