package config

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/strict"
)

// The manual gives the keys that occur in several places once, under a name.
var sharedKeys = regexp.MustCompile(`^.*\.(budget\.)|^(lanes\.|gate\.rate_limits\.)\w+`)

func TestManualGivesEveryKeyOnceWithItsDefault(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/configuration.md")))
	var walk func(path string, s *strict.Schema)
	walk = func(path string, s *strict.Schema) {
		if s.Items != nil && s.Items.Properties != nil {
			path, s = path+"[]", s.Items
		}
		for key, property := range s.Properties {
			if key != "$schema" && key != "version" {
				walk(strings.TrimPrefix(path+"."+key, "."), property)
			}
		}
		if s.Properties != nil {
			return
		}
		row := "\n| `" + strings.Replace(sharedKeys.ReplaceAllString(path, "$1$2*"), "budget.*", "budget.", 1) + "` | "
		if s.Default != nil {
			var value bytes.Buffer
			if err := json.Compact(&value, s.Default); err != nil {
				t.Fatal(err)
			}
			row += "`" + value.String() + "` |"
		}
		if n := strings.Count(manual, row); n != 1 {
			t.Errorf("the manual has %d rows that start %q", n, row)
		}
	}
	walk("", pipelineFormat.schema())
	walk("", queuesFormat.schema())
	walk("", attentionFormat.schema())
}
