package jsonobject

import (
	"encoding/json"
	"strings"
	"testing"
)

type sample struct {
	ID    string   `json:"id"`
	IDs   []string `json:"ids"`
	Inner struct {
		On    *bool  `json:"on"`
		Limit uint32 `json:"limit"`
	} `json:"inner"`
}

var faults = map[string]string{
	`[]`:                              "must be an object",
	`{"id":"a"`:                       "ends too soon",
	`{"id":null}`:                     "id: is required",
	`{"id":7}`:                        "id: must be a string",
	`{"id":"a","id":"b"}`:             "id: is repeated",
	`{"id":"\ud800"}`:                 "surrogate",
	"{\"id\":\"\xff\"}":               "UTF-8",
	`{"id":"a","ids":"b"}`:            "ids: must be an array",
	`{"id":"a","inner":1}`:            "inner: must be an object",
	`{"id":"a","inner":{"on":"yes"}}`: "inner.on: must be true or false",
	`{"id":"a","inner":{"limit":-1}}`: "inner.limit: must be a whole number from 0 to 4294967295",
	`{"id":"a","inner":{"Limit":1}}`:  `inner.Limit: unknown key; the nearest is "limit"`,
}

func TestFaultsNameTheirPath(t *testing.T) {
	for data, want := range faults {
		if _, err := DecodeClosed[sample]([]byte(data), "id"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %s", data, err, want)
		}
	}
	if got, err := Decode[sample]([]byte(`{"id":"a","ID":1,"inner":{"on":null}}`), "id"); got.ID != "a" || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzDecode(f *testing.F) {
	for data := range faults {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want map[string]any
		if got, err := Decode[sample](data, "id"); err == nil && (json.Unmarshal(data, &want) != nil || want["id"] != got.ID) {
			t.Fatalf("read the id %q, and encoding/json %v", got.ID, want)
		}
	})
}
