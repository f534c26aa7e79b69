package bustest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

const manifest = `{"tinybus_manifest":1,"module":{"name":"clock","version":"1.0.0-rc.1","homepage":null},
"bus_name":"org.example.Clock","object_path":"/org/example/Clock","on_panic":"reply","later":true,
"provides":[{"interface":"org.example.Time","speaks":"1.1.0","accepts":">=1.0.0, <2.0.0","methods":["Now"]}],
"requires":[{"interface":{"interface":"org.example.Zone","speaks":"0.2.0","accepts":"^0.2.0"},"optional":true}]}`

func TestParseManifest(t *testing.T) {
	if m, err := bustest.ParseManifest([]byte(manifest)); err != nil || m.Requires[0].Interface.Name != "org.example.Zone" {
		t.Fatalf("got %+v, %v", m, err)
	}
	for _, c := range [][3]string{
		{`:1,`, `:2,`, "tinybus_manifest"},
		{`"clock"`, `"a clock"`, "module.name"},
		{`"1.0.0-rc.1"`, `"v1.0.0"`, "module.version"},
		{`"org.example.Clock"`, `"Clock"`, "bus_name"},
		{`/Clock"`, `/Clock/"`, "object_path"},
		{`"reply"`, `"abort"`, "on_panic"},
		{`["Now"]`, `null`, `"methods" is null`},
		{`"Now"`, `"Now()"`, "provides[].methods[]"},
		{`"^0.2.0"`, `"~0.2"`, "requires[].accepts"},
		{`true,`, `true,,`, "invalid JSON"},
		{`true,`, `"` + strings.Repeat("x", 1<<20) + `",`, "1 MiB"},
	} {
		if _, err := bustest.ParseManifest([]byte(strings.Replace(manifest, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v; want an error about %s", err, c[2])
		}
	}
}

func FuzzParseManifest(f *testing.F) {
	f.Add([]byte(manifest))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := bustest.ParseManifest(data); err == nil {
			written, _ := json.Marshal(m)
			if _, err := bustest.ParseManifest(written); err != nil {
				t.Fatalf("%s: %v", written, err)
			}
		}
	})
}
