package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestTheAttentionFileIsReloadedWhenItIsSaved(t *testing.T) {
	t.Parallel()
	h, path := newHost(t), filepath.Join(t.TempDir(), "attention.json")
	// The file is replaced by a rename, so that the module never reads half of it.
	save := func(text string) {
		check(t, os.WriteFile(path+".new", []byte(text), 0o600))
		check(t, os.Rename(path+".new", path))
	}
	dropAll := func(name string) string {
		return fmt.Sprintf(`{"version":1,"rules":[{"name":%q,"when":{"source":"*"},"then":"drop"}]}`, name)
	}
	awaitLog := func(line string) {
		t.Helper()
		for start := time.Now(); !strings.Contains(h.logged(), line); time.Sleep(10 * time.Millisecond) {
			if time.Since(start) > waitTimeout {
				t.Fatalf("the log lacks %q:\n%s", line, h.logged())
			}
		}
	}
	rulesOfNewEvent := func(id string) string {
		h.ingest(command(id))
		h.await(settled)
		reply := h.call("Explain", fmt.Sprintf(`{"event":{"source":"web:%s","event_id":%[1]q}}`, id))
		return fmt.Sprint(decode[event.Explanation](t, reply).Outcome.Rules)
	}

	save(dropAll("first"))
	h.options.Env = append(h.options.Env, "TINYEVENTQUEUES_ATTENTION="+path)
	h.load(onSQLite(t))
	equal(t, rulesOfNewEvent("1"), "[rule:first]")

	save(strings.Replace(dropAll("mistyped"), "drop", "dorp", 1))
	awaitLog(`WARN msg="a settings file cannot be used`)
	contains(t, h.logged(), "attention.json", "rules[0].then")
	equal(t, rulesOfNewEvent("2"), "[rule:first]")

	save(dropAll("second"))
	awaitLog("the settings were reloaded")
	equal(t, rulesOfNewEvent("3"), "[rule:second]")
}
