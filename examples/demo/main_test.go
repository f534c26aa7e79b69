package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
)

func TestMain(m *testing.M) { testlibrary.Main(m) }

func TestTheInventedTrafficAddsUp(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, testlibrary.Options(t), ""); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{
		"27 sent     = 25 accepted + 2 duplicate + 0 invalid", "0 dead + 0 pending", "user-a: @agent what changed", "«user-a»: «@agent what changed", "Digest of ",
		"actionable   db-2", "1 noise",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s\nlacks %q", &out, want)
		}
	}
}

func TestABadFileIsExplained(t *testing.T) {
	first, _, _ := strings.Cut(string(invented), "\n")
	for text, want := range map[string]string{
		"": "has no events",
		first + "\r\n\r\n" + strings.Replace(first, `"message"`, `"shout"`, 1): "line 3: kind: ",
		first + "\nnot JSON": "line 2",
	} {
		file := filepath.Join(t.TempDir(), "events.jsonl")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readTraffic(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}
