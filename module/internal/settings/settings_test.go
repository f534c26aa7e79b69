package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

func mustRead(t *testing.T, blob string, e env) Settings {
	t.Helper()
	s, err := Read([]byte(blob), e.get)
	if err != nil {
		t.Fatalf("%s: %v", blob, err)
	}
	return s
}

func TestAnEmptyBlobGivesTheDefaults(t *testing.T) {
	want := Settings{Config: config.Default(), Timer: pipeline.Timer{MinInterval: 100 * time.Millisecond, MaxInterval: 5 * time.Second}}
	for _, blob := range []string{"", "null", " {} ", `{"pipeline":null,"timer":{},"storage_callback":null}`} {
		if got := mustRead(t, blob, nil); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", blob, got)
		}
	}
}

func TestTheLargestIntervalDoesNotOverflow(t *testing.T) {
	timer := mustRead(t, `{"timer":{"enabled":false,"min_interval_ms":18446744073709551615,"max_interval_ms":18446744073709551615}}`, nil).Timer
	if !timer.Disabled || timer.MinInterval < 24*time.Hour || 2*timer.MaxInterval < timer.MinInterval {
		t.Errorf("got %+v", timer)
	}
}

func TestChoiceOfStorage(t *testing.T) {
	callback, _ := host.Callback(":1.4")
	address, _ := host.Address(":1.4", "/ai/tinyhumans/tinystorage/Invocation/7")
	for blob, want := range map[string]Storage{
		`{"storage":"memory:","storage_callback":":1.4"}`: {url: "memory:"},
		`{"storage_callback":":1.4"}`:                     {route: callback, routed: true},
		`{"storage_callback":"` + host.Name + `"}`:        {routed: true},
		`{}`: {url: "file:env"},
		`{"storage_address":{"host":":1.4","object_root":"/ai/tinyhumans/tinystorage/Invocation/7"}}`: {route: address, routed: true},
	} {
		if got := mustRead(t, blob, env{environment.Storage: "file:env"}).Storage; got != want {
			t.Errorf("%s: got %+v; want %+v", blob, got, want)
		}
	}
}

func TestAttentionComesFromTheBlobBeforeTheEnvironment(t *testing.T) {
	e := env{environment.Attention: filepath.Join(t.TempDir(), "attention.json")}
	if _, err := Read(nil, e.get); err == nil || !strings.Contains(err.Error(), environment.Attention) {
		t.Errorf("a missing file gave %v", err)
	}
	if got := mustRead(t, `{"attention":{"version":1,"context":{"max_age_ms":1}}}`, e).Config.Attention.Context.MaxAgeMS; got != 1 {
		t.Errorf("got %d from the blob", got)
	}
	if err := os.WriteFile(e[environment.Attention], []byte("\ufeff"+`{"version":1,"context":{"max_age_ms":2}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := mustRead(t, `{}`, e).Config.Attention.Context.MaxAgeMS; got != 2 {
		t.Errorf("got %d from the file", got)
	}
}

var badBlobs = map[string]string{
	`[]`:                                 "pipeline config: (root): ",
	`{"pipline":{}}`:                     `pipeline config: pipline: unknown key; the nearest is "pipeline"`,
	`{"timer":{"Enabled":true}}`:         "pipeline config: timer.Enabled: unknown key",
	`{"timer":{"min_interval_ms":0}}`:    "pipeline config: timer.min_interval_ms: ",
	`{"timer":{"max_interval_ms":99}}`:   "pipeline config: timer.min_interval_ms: is 100",
	`{"operators":["a.b","*"]}`:          "pipeline config: operators[1]: must be a bus name",
	`{"storage":""}`:                     "pipeline config: storage: must be a URL",
	`{"storage_callback":"org.example"}`: "pipeline config: storage_callback: must be a unique",
	`{"storage_address":{"host":":1"}}`:  "pipeline config: storage_address.object_root: is required",
	`{"pipeline":{"version":1}}`:         "pipeline config: ",
	`{"queues":{"version":2}}`:           "queue manifest: ",
	`{"attention":{"version":1,"x":1}}`:  "attention config: ",

	`{"storage_address":{"host":":1","object_root":"/a"}}`: "pipeline config: storage_address.object_root: must be an object path",
	`{"storage_callback":":1.4","storage_address":{}}`:     "pipeline config: storage_address: cannot be given together",
}

func TestBadBlobs(t *testing.T) {
	for blob, want := range badBlobs {
		if _, err := Read([]byte(blob), env{}.get); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v; want %s", blob, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for blob := range badBlobs {
		f.Add([]byte(blob))
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		s, err := Read(blob, env{}.get)
		if err == nil && (s.Config.Validate() != nil || s.Timer.MinInterval <= 0 || s.Timer.MinInterval > s.Timer.MaxInterval) {
			t.Fatalf("accepted %+v", s)
		}
	})
}
