package open_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ingest stores the nth event, and calls then while its pipeline is still open.
func ingest(t *testing.T, url string, n int, then func()) {
	must(t, open.Store(t.Context(), url, open.MayCreate, func(store storage.Store) error {
		return open.Pipeline(t.Context(), store, pipeline.Options{}, func(p *pipeline.Pipeline) error {
			_, err := p.Ingest(t.Context(), event.Event{
				Source: "channel:irc", ID: strconv.Itoa(n), Conversation: "c", Sender: event.Sender{ID: "ann"}, Kind: event.KindMention, Text: "hello",
			})
			then()
			return err
		})
	}))
}

// accepted reads the count of events, and calls during after each attempt.
func accepted(t *testing.T, url string, during func()) (n uint64) {
	must(t, open.Reading(t.Context(), url, pipeline.Options{}, func(p *pipeline.Pipeline) error {
		stats, err := p.Stats(t.Context())
		n = stats.Accepted
		during()
		return err
	}))
	return n
}

// everything returns the content of each file and folder below dir.
func everything(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // A folder has none.
		found[path] = string(content)
		return err
	}))
	return found
}

func TestReadingWritesNothing(t *testing.T) {
	for _, scheme := range []string{"sqlite:", "file:"} {
		stopped, crashed := t.TempDir(), t.TempDir()
		t.Setenv(environment.Journal, "")
		ingest(t, scheme+stopped+"/store", 1, func() { must(t, os.CopyFS(crashed, os.DirFS(stopped))) })
		for _, dir := range []string{stopped, crashed} {
			t.Setenv(environment.Journal, filepath.Join(dir, "journal"))
			url, before := scheme+dir+"/store", everything(t, dir)
			if n := accepted(t, url, func() {}); n != 1 {
				t.Errorf("%s has %d events", url, n)
			}
			if err := open.Reading(t.Context(), url+"?namespace=typo", pipeline.Options{}, nil); !errors.Is(err, storage.ErrNoStore) {
				t.Errorf("a mistyped namespace: %v", err)
			}
			after := everything(t, dir)
			// SQLite rebuilds this index of the log whenever it first reads.
			index := filepath.Join(dir, "store-shm")
			if _, had := before[index]; had {
				before[index] = after[index]
			}
			if !maps.Equal(before, after) {
				t.Errorf("reading %s changed its files", url)
			}
		}
	}
}

func TestACommandThatNeedsAStoreCreatesNone(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "empty"), nil, 0o600))
	before := everything(t, dir)
	for _, url := range []string{"file:" + dir, "sqlite:" + dir + "/empty"} {
		if err := open.Existing(t.Context(), url, pipeline.Options{}, nil); !errors.Is(err, storage.ErrNoStore) {
			t.Errorf("%s: %v", url, err)
		}
	}
	if !maps.Equal(before, everything(t, dir)) {
		t.Error("the folder changed")
	}
}

func TestReadingBesideOtherCommands(t *testing.T) {
	url := "sqlite:" + filepath.Join(t.TempDir(), "store")
	ingest(t, url, 1, func() {
		if n := accepted(t, url, func() {}); n != 1 {
			t.Errorf("the running instance has %d events", n)
		}
	})
	attempts := 0
	n := accepted(t, url, func() {
		if attempts++; attempts == 1 {
			ingest(t, url, 2, func() {})
		}
	})
	if n != 2 || attempts != 2 {
		t.Errorf("a read that a commit overtook gave %d events after %d attempts", n, attempts)
	}
}
