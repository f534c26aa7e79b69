package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tinyhumansai/tinyeventqueues"
	"github.com/tinyhumansai/tinyeventqueues/internal/strict"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// everyKey returns a valid configuration that leaves no key out.
func everyKey() Config {
	c := Default()
	p := &c.Pipeline
	for _, lane := range p.Lanes.list() {
		lane.Cadence, lane.Budget = new(Cadence("every(1m)")), &Budget{1, 2, 3}
	}
	p.Sources = []Source{{
		"x:*", AckAfterTurn, -1, new(Cadence("instant")), &Budget{1, 2, 3},
		&SourceCoalesce{new(uint64(1)), new(uint64(2)), new(uint32(3))},
	}}
	p.Gate.AllowSenders, p.Gate.DenySenders, p.Salience.KnownContacts = []string{"a"}, []string{"b"}, []string{"c"}
	c.Attention.QuietHours = []QuietHours{{"22:00", "07:00", []event.Lane{event.LaneDigest}, []string{"mon"}}}
	c.Attention.Rules = []Rule{{"a", Pattern{"text": {"b"}}, Pattern{"raw.c": {"d"}}, ThenDrop}}
	c.Attention.Inhibit = []Inhibition{{"e", Pattern{"text": {"f"}}, Pattern{"text": {"g"}}, []string{"source"}, 1}}
	c.Attention.Composio = []Mapping{{"X_*", event.KindMention, true, "a", "b", "c", "d", "e", []string{"f"}, "g", "h", "i"}}
	a := []string{"a"}
	c.Attention.Importance.Words = Words{a, a, a, a, a, a, a, a, a, a, a}
	return c
}

func TestSchemasAgreeWithTheLoader(t *testing.T) {
	c := everyKey()
	agree(t, pipelineFormat, c.Pipeline)
	agree(t, queuesFormat, c.Queues)
	agree(t, attentionFormat, c.Attention)
}

// probesFor returns values of the wrong type, and on both sides of each bound
// and pattern.
func probesFor(s *strict.Schema) []any {
	switch s.Type[0] {
	case "integer":
		beside := func(bound *big.Int, by int64) json.Number {
			return json.Number(new(big.Int).Add(bound, big.NewInt(by)).String())
		}
		return []any{nil, 1.5, beside(s.Minimum, -1), beside(s.Minimum, 0), beside(s.Maximum, 0), beside(s.Maximum, 1)}
	case "string":
		return []any{nil, true, "", "x", "X y", "*", "*x", "every(0s)", " every(5s) ", `cron("0 9 * * 1-5")`, "7:30", "24:00", "7:60"}
	}
	return []any{nil, true, []any{}, map[string]any{}}
}

// beyondSchemas matches the errors of rules that JSON Schema cannot state.
var beyondSchemas = regexp.MustCompile(`must be (at most interactive|at most actionable|above low|at least backoff)|IANA|no event has the path`)

// agree removes, misspells and replaces each value of v in turn. The loader
// must accept just what an independent validator does, and keep it in v's type.
func agree[T any](t *testing.T, f format[T], v T) {
	compiler := jsonschema.NewCompiler()
	text := must(tinyeventqueues.Files.ReadFile("schemas/" + f.name + ".schema.json"))
	if err := compiler.AddResource("urn:schema", must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))); err != nil {
		t.Fatal(err)
	}
	validator := compiler.MustCompile("urn:schema")
	document := must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(v)))))
	roundTrip(t, f, v)

	try := func(path, change string) {
		_, err := f.parse(must(json.Marshal(document)))
		switch verdict := validator.Validate(document); {
		case err != nil && beyondSchemas.MatchString(err.Error()):
		case (err == nil) != (verdict == nil):
			t.Errorf("%s %s: the loader says %v, and the schema %v", path, change, err, verdict)
		case err != nil && !strings.HasPrefix(err.Error(), f.label+": "+strings.TrimSuffix(strings.TrimSuffix(path, ".from"), ".to")):
			t.Errorf("%s %s: the error is about something else: %v", path, change, err)
		}
	}
	var mutate func(path string, s *strict.Schema, value any, set func(any))
	mutate = func(path string, s *strict.Schema, value any, set func(any)) {
		for _, probe := range probesFor(s) {
			if path != "" {
				set(probe)
				try(path, fmt.Sprintf("= %#v", probe))
			}
		}
		set(value)
		switch value := value.(type) {
		case []any:
			mutate(path+"[0]", s.Items, value[0], func(v any) { value[0] = v })
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
				child, present := value[key]
				if !present && key != "$schema" {
					t.Errorf("%s.%s is in the schema, but not in everyKey", path, key)
				} else if present {
					at := strings.TrimPrefix(path+"."+key, ".")
					delete(value, key)
					try(at, "removed")
					value[key+"x"] = child
					try(at, "misspelt")
					delete(value, key+"x")
					mutate(at, s.Properties[key], child, func(v any) { value[key] = v })
				}
			}
		}
	}
	mutate("", f.schema(), document, func(any) {})
}

func TestCloneKeepsWhatJSONWouldChange(t *testing.T) {
	c := Default()
	c.Pipeline.Gate.AllowSenders, c.Pipeline.Gate.DenySenders = []string{}, []string{"\xff"}
	c.Pipeline.Sources = []Source{{Weight: -1 << 31, Cadence: new(Cadence("")), Coalesce: &SourceCoalesce{MaxEvents: new(uint32(0))}}}
	c.Attention.Rules = []Rule{{When: Pattern{}, Unless: Pattern{"text": nil}}}
	c.Attention.Limits.BacklogBytes = 1<<64 - 1
	for _, c := range []Config{c, {}} {
		if clone := c.Clone(); !reflect.DeepEqual(c, clone) {
			t.Errorf("got %+v, want %+v", clone, c)
		}
	}
}

func TestCloneSharesNothing(t *testing.T) {
	c := everyKey()
	clone := c.Clone()
	if !reflect.DeepEqual(c, clone) {
		t.Fatal("the clone differs")
	}
	var walk func(path string, a, b reflect.Value)
	walk = func(path string, a, b reflect.Value) {
		switch a.Kind() {
		case reflect.Struct:
			for i := range a.NumField() {
				walk(path+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i))
			}
		case reflect.Pointer, reflect.Slice, reflect.Map:
			switch {
			case a.UnsafePointer() == b.UnsafePointer():
				t.Errorf("%s is shared, or everyKey leaves it nil", path)
			case a.Kind() == reflect.Pointer:
				walk(path, a.Elem(), b.Elem())
			case a.Kind() == reflect.Map:
				walk(path, a.MapIndex(a.MapKeys()[0]), b.MapIndex(a.MapKeys()[0]))
			default:
				walk(path, a.Index(0), b.Index(0))
			}
		}
	}
	walk("Config", reflect.ValueOf(c), reflect.ValueOf(clone))
}
