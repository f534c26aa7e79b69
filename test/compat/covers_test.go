package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
)

func TestMain(m *testing.M) { testlibrary.Main(m) }

// A leeway reports whether the value at a path, such as ".dead.id", may be got
// where it was recorded as want.
type leeway func(path string, got, want any) bool

// differences lists where got departs from the recorded want. An object may
// have gained keys.
func differences(path string, got, want any, allowed leeway) (found []string) {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(want)) {
				found = append(found, differences(path+"."+key, got[key], want[key], allowed)...)
			}
			return found
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				found = append(found, differences(path, got[i], want[i], allowed)...)
			}
			return found
		}
	default:
		if got == want || allowed(path, got, want) {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.400s; recorded as %.400s", path, fmt.Sprint(got), fmt.Sprint(want))}
}

func covers(t *testing.T, got, want []byte, allowed leeway) {
	t.Helper()
	for _, d := range differences("", decode(t, got), decode(t, want), allowed) {
		t.Error(d)
	}
}

func TestOnlyAnAddedKeyIsNoDifference(t *testing.T) {
	want := decode(t, []byte(`{"a":[{"b":18446744073709551615}]}`))
	for got, count := range map[string]int{
		`{"a":[{"b":18446744073709551615,"c":1}],"d":2}`: 0,
		`{"a":[{"b":18446744073709551614}]}`:             1,
		`{"a":[{"b":"18446744073709551615"}]}`:           1,
		`{"a":[{"b":18446744073709551615},{}]}`:          1,
		`{"a":[{}]}`:                                     1,
		`{"a":null}`:                                     1,
	} {
		if found := differences("", decode(t, []byte(got)), want, func(string, any, any) bool { return false }); len(found) != count {
			t.Errorf("%s: got %q; want %d differences", got, found, count)
		}
	}
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	must(t, d.Decode(&value))
	return value
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return data
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
