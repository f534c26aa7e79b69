package cli

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// filesWith lists the files of the scratch folder whose bytes hold a text.
func filesWith(t *testing.T, text string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); err == nil && strings.Contains(string(data), text) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func wantErased(t *testing.T) {
	t.Helper()
	if left := append(filesWith(t, "private"), filesWith(t, "sender-a")...); left != nil {
		t.Errorf("the erased event is still in %v", left)
	}
	if filesWith(t, "ordinary") == nil {
		t.Error("the other event is gone")
	}
}

func privateAndOrdinary() string {
	return line("a", event.KindMention, "private") + line("b", event.KindMention, "ordinary")
}

func TestErase(t *testing.T) {
	for _, url := range []string{"sqlite:s.db", "file:s"} {
		inScratch(t)
		t.Setenv("TINYEVENTQUEUES_STORAGE", url)
		t.Setenv("TINYEVENTQUEUES_JOURNAL", "journal")
		teq(t, privateAndOrdinary(), "ingest").want(0)
		teq(t, "", "erase --sender sender-").want(0, "Found no event")
		teq(t, "", "erase --sender sender-a").want(0, "1 pending, now dropped", "1 in the journal")
		wantErased(t)
		teq(t, "", "explain channel:irc a").want(0, "dropped", "An operator erased it.")
		teq(t, "", "check --storage "+url).want(0)
		teq(t, "", "replay journal").want(0)
	}
	teq(t, "", "erase --conversation ops --journal-only --storage sqlite:none.db").want(0, "0 pending", "1 in the journal")
	teq(t, "", "erase").want(2, "either --sender or --conversation")
	teq(t, "", "erase --sender a --journal typo").want(1, "no journal folder at typo")
}

// The running pipeline has a journal of which the command knows nothing, and it never closes its files.
func TestEraseBesideARunningPipeline(t *testing.T) {
	for _, url := range []string{"sqlite:s.db", "file:s"} {
		inScratch(t)
		store, err := backends.Open(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		idle := pipeline.HostFunc(func(context.Context, event.Turn) (event.Answer, error) { return event.Answer{}, nil })
		p, err := pipeline.Open(t.Context(), store, pipeline.Options{Host: idle, Timer: pipeline.Timer{Disabled: true}, Journal: "journal"})
		if err != nil {
			t.Fatal(err)
		}
		events := strings.Replace(privateAndOrdinary(), "\n", ",", 1)
		if _, err := p.Call(t.Context(), "Ingest", []byte(`{"events":[`+events+`]}`)); err != nil {
			t.Fatal(err)
		}
		if url == "file:s" { // No second process can open it.
			_, err = p.Call(t.Context(), "Erase", []byte(`{"sender":"sender-a"}`))
		} else {
			teq(t, "", "erase --sender sender-a --storage "+url).want(0, "1 pending", "1 in the journal")
		}
		wantErased(t)
		if err != nil || p.Close(t.Context()) != nil || store.Close() != nil {
			t.Fatalf("erasing: %v, or closing failed", err)
		}
	}
}
