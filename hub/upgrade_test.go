package hub_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func releaseFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata/release", name))
	must(t, err)
	return data
}

// afterTheFirstRelease returns a folder that the first release wrote, and a store that
// has what it forwarded.
func afterTheFirstRelease(t *testing.T) (*fixture, storage.Store) {
	f, store := newFixture(t), memory.New()
	t.Cleanup(func() { store.Close() })
	must(t, os.CopyFS(f.Root, os.DirFS("testdata/release")))
	p, err := pipeline.Open(t.Context(), store, pipeline.Options{})
	must(t, err)
	for line := range strings.Lines(string(releaseFile(t, "forwarded.txt"))) {
		words := strings.Fields(line)
		_, err := p.Ingest(t.Context(), event.Event{Source: words[0], ID: words[1], Conversation: "hub", Sender: event.Sender{ID: "hub"}, Kind: event.KindNotification})
		must(t, err)
	}
	must(t, p.Close(t.Context()))
	return f, store
}

func TestWhatTheFirstReleaseForwardedIsNotForwardedAgain(t *testing.T) {
	// The one thing that is news is the summary of the run whose parked card was called blocked.
	for _, tt := range []struct {
		name     string
		s        hub.Selection
		unmarked bool
		want     hub.Forwarded
	}{
		{name: "the next call", want: hub.Forwarded{Summaries: 1}},
		{name: "with All", s: hub.Selection{All: true}, want: hub.Forwarded{Summaries: 1, Duplicate: 33}},
		{name: "under another policy", s: hub.Selection{Policy: "quiet"}, want: hub.Forwarded{Duplicate: 32}},
		{name: "after a kill before the marks", s: hub.Selection{RunID: "big"}, unmarked: true, want: hub.Forwarded{Duplicate: 31}},
	} {
		f, store := afterTheFirstRelease(t)
		if tt.unmarked {
			must(t, os.Remove(filepath.Join(f.Root, "_told-default.txt")))
		}
		if got := f.forward(store, tt.s); got != tt.want {
			t.Errorf("%s: got %+v, want %+v", tt.name, got, tt.want)
		}
	}
}

func TestIngestingABoardAgainCompletesAnOldLog(t *testing.T) {
	f, _ := afterTheFirstRelease(t)
	b := f.newBoard(string(releaseFile(t, "board.sql")))
	if got, want := f.ingest(hub.Input{Source: "kanban", Path: b.path, RunID: "board"}), (hub.Ingested{Duplicate: 4, Skipped: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	f.wantVerdict("board", "has not ended: 5 tasks, 1 completed, 0 failed, 1 blocked, 2 queued, 1 parked.", `Blocked: t_stuck "Order a key" (which shop?).`)
	f.expect(hub.Selection{}, `the block on task t_lifted "Fix the lock" is resolved; it is now queued`, "1 parked.")
	if log, err := os.ReadFile(f.logPath()); err != nil || !bytes.Equal(log, releaseFile(t, "_event-log.jsonl")) {
		t.Errorf("the log has changed (%v)", err)
	}
}
