package pipeline_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func publishedSchema(name string) *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("../schemas/" + name + ".schema.json")
}

func TestThePublishedSchemasNameEveryField(t *testing.T) {
	var compare func(path string, of reflect.Type, s *jsonschema.Schema)
	compare = func(path string, of reflect.Type, s *jsonschema.Schema) {
		switch {
		case s.Ref != nil:
			compare(path, of, s.Ref)
		case of.Kind() == reflect.Pointer:
			compare(path, of.Elem(), s)
		case s.Items2020 != nil:
			compare(path, of.Elem(), s.Items2020)
		case of.Kind() == reflect.Struct:
			unused := maps.Clone(s.Properties)
			for field := range of.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if property := s.Properties[name]; property != nil {
					compare(path+"."+name, field.Type, property)
				} else if name != "-" && field.IsExported() {
					t.Errorf("%s.%s is not in the schema", path, name)
				}
				delete(unused, name)
			}
			if len(unused) > 0 {
				t.Errorf("%s has no fields %v", path, slices.Collect(maps.Keys(unused)))
			}
		}
	}
	compare("turn", reflect.TypeFor[event.Turn](), publishedSchema("turn"))
}

func TestRealEventsAndTurnsMeetThePublishedSchemas(t *testing.T) {
	validate := func(s *jsonschema.Schema, data []byte) error {
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return err
		}
		return s.Validate(value)
	}
	events, turns, seen := publishedSchema("event"), publishedSchema("turn"), 0
	replayer, err := pipeline.NewReplayer(config.Default(), pipeline.ReplayOptions{OnTurn: func(_ uint64, turn event.Turn) error {
		seen++
		data, _ := json.Marshal(turn)
		return validate(turns, data)
	}})
	if err != nil {
		t.Fatal(err)
	}
	traffic, err := os.ReadFile("../examples/demo/traffic.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(traffic) {
		var e event.Event
		if err := errors.Join(validate(events, line), json.Unmarshal(line, &e), replayer.Add(t.Context(), e)); err != nil {
			t.Fatal(err)
		}
	}
	if err := replayer.Finish(t.Context()); err != nil || seen == 0 {
		t.Errorf("after %d turns: %v", seen, err)
	}
	if validate(events, []byte(`{"event_id": "1"}`)) == nil {
		t.Error("an event without a source is valid")
	}
}
