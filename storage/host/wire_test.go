package host

import (
	"bytes"
	"testing"

	"github.com/goccy/go-json"
)

// Whatever the host sends, a record's value is never empty, which would read as
// an absence. And any value comes back from its document in either dialect.
func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"id":"a","version":1,"doc":{"teq_value":"AQ=="}}`))
	f.Add([]byte(`{"document_id":"a","version":1,"document_json":"{\"teq_value\":7}"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var sent record
		if json.Unmarshal(data, &sent) == nil && len(sent.value()) == 0 {
			t.Errorf("%q has an empty value", data)
		}
		for _, d := range []dialect{current, older} {
			var stored record
			encoded, err := json.Marshal(d.write(mainCollection, "a", encode(valueDocument{data})))
			if err != nil || json.Unmarshal(encoded, &stored) != nil || (len(data) > 0 && !bytes.Equal(stored.value(), data)) {
				t.Errorf("%q came back as %q", data, stored.value())
			}
		}
	})
}
