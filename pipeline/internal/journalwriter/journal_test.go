package journalwriter

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

var unlogged = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func message(id int) *event.Event {
	return &event.Event{ID: strconv.Itoa(id), Source: "s", Kind: event.KindMessage, Text: "a\n\u009b", Raw: []byte(`{"n":1.0}`)}
}

func ended(d event.Disposition, atMS uint64) event.Explanation {
	return event.Explanation{Outcome: &event.Outcome{Event: message(1).Ref(), Disposition: d, AtMS: atMS}, Why: "because"}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCredentialsAreNotRecorded(t *testing.T) {
	dir := t.TempDir()
	w, err := Open(dir, unlogged)
	must(t, err)
	e := message(1)
	e.Raw = []byte(`{"response_url":"https://hooks.example/1","n":1}`)
	w.Event(e, 10)
	must(t, w.Close())
	if events, _, err := allTraffic(dir); err != nil || len(events) != 1 || string(events[0].Raw) != `{"n":1}` {
		t.Errorf("got %+v, %v", events, err)
	}
}

func TestWritersShareAFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	a, err := Open(dir, unlogged)
	must(t, err)
	b, err := Open(dir, unlogged)
	must(t, err)
	a.Event(message(1), 10)
	b.Event(message(2), 20)
	a.Event(message(3), 30)
	a.Explanation(ended(event.Dead, 40))
	b.Explanation(ended(event.Delivered, 50))
	b.Explanation(ended(event.Duplicate, 60))
	must(t, errors.Join(b.Close(), a.Close(), a.Close()))
	a.Event(message(4), 70)

	events, gaps, err := allTraffic(dir)
	if diff := cmp.Diff([]event.Event{*message(1), *message(2), *message(3)}, events); err != nil || gaps != (journal.Gaps{}) || diff != "" {
		t.Errorf("Traffic: %+v, %v\n%s", gaps, err, diff)
	}
	if x, _, err := journal.Explain(dir, message(1).Ref()); err != nil || !cmp.Equal(x, ended(event.Delivered, 50)) {
		t.Errorf("a redriven event: %+v, %v", x.Outcome, err)
	}
	if x, _, _ := journal.Explain(dir, message(2).Ref()); x.Outcome.Disposition != event.Accepted {
		t.Errorf("a pending event: %+v", x.Outcome)
	}
	if x, _, _ := journal.Explain(dir, message(4).Ref()); x.Outcome != nil {
		t.Errorf("an unknown event: %+v", x.Outcome)
	}

	files, err := journal.Files(dir)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		must(t, err)
		if bytes.Contains(data, []byte("\u009b")) || runtime.GOOS != "windows" && file.Mode().Perm() != 0o600 {
			t.Errorf("mode %v, text %q", file.Mode(), data)
		}
	}
}

func TestFolderStaysBounded(t *testing.T) {
	const fileLimit, folderLimit, line = 2000, 10_000, 300
	dir := t.TempDir()
	other := filepath.Join(dir, "journal-notes.jsonl")
	must(t, os.WriteFile(other, make([]byte, 2*folderLimit), 0o600))
	f, err := openFolder(dir, fileLimit, folderLimit)
	must(t, err)
	w := start(f, unlogged)
	for i := range 500 {
		w.Event(message(i), int64(i))
	}
	must(t, w.Close())

	files, err := journal.Files(dir)
	must(t, err)
	var total int64
	for _, file := range files {
		total += file.Size()
	}
	events, gaps, err := allTraffic(dir)
	must(t, err)
	if total > folderLimit+line || total < folderLimit/2 || gaps != (journal.Gaps{}) {
		t.Errorf("%d bytes, with gaps %+v", total, gaps)
	}
	for i, e := range events {
		if want := strconv.Itoa(500 - len(events) + i); e.ID != want {
			t.Fatalf("kept event %s where %s should be", e.ID, want)
		}
	}
	if _, err := os.Stat(other); err != nil {
		t.Errorf("a file that is not the journal's: %v", err)
	}
}

func TestWritingResumesAfterAFailure(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "j")
		var log strings.Builder
		w, err := Open(dir, slog.New(slog.NewTextHandler(&log, nil)))
		must(t, err)
		write := func(id int) {
			w.Event(message(id), 0)
			synctest.Wait()
		}
		write(1)
		must(t, errors.Join(os.RemoveAll(dir), os.WriteFile(dir, nil, 0o600)))
		write(2)
		write(3)
		if _, err := Open(dir, unlogged); err == nil {
			t.Error("opened a file as a folder")
		}
		must(t, os.Remove(dir))
		write(4)
		if err := w.Close(); err == nil || strings.Count(log.String(), "\n") != 1 {
			t.Errorf("Close = %v, with the log %q", err, &log)
		}
		if events, gaps, err := allTraffic(dir); err != nil || len(events) != 1 || gaps != (journal.Gaps{Dropped: 2}) {
			t.Errorf("%d events, gaps %+v, %v", len(events), gaps, err)
		}
	})
}

type slowSink struct {
	ready   chan struct{}
	written bytes.Buffer
}

func (s *slowSink) write(lines []byte) (int, error) {
	<-s.ready
	return s.written.Write(lines)
}

func (s *slowSink) close() error { return nil }

func TestAStuckDiskBlocksNobody(t *testing.T) {
	s := &slowSink{ready: make(chan struct{})}
	w := start(s, unlogged)
	e := message(1)
	e.Text = strings.Repeat("x", 400<<10)
	for range 100 {
		w.Event(e, 0)
	}
	close(s.ready)
	must(t, w.Close())

	var events, dropped int
	for line := range bytes.Lines(s.written.Bytes()) {
		if len(line) > len(e.Text) {
			events++
			continue
		}
		r, err := journal.Parse(line)
		must(t, err)
		dropped += r.Dropped
	}
	if dropped == 0 || events+dropped != 100 {
		t.Errorf("%d written and %d dropped of 100", events, dropped)
	}
}

func TestAPanicStaysInside(t *testing.T) {
	w := start(nil, unlogged)
	w.Event(message(1), 0)
	if err := w.Close(); err == nil {
		t.Error("Close reports no failure")
	}
	w = nil
	w.Event(message(1), 0)
	must(t, w.Close())
}

const goodLine = `{"journal":1,"at_ms":5,"event":{"event_id":"1","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":5}}` + "\n"

func FuzzParse(f *testing.F) {
	f.Add([]byte(goodLine))
	f.Fuzz(func(t *testing.T, line []byte) {
		first, err := journal.Parse(line)
		if err != nil || first.Event == nil {
			return
		}
		s := &slowSink{ready: make(chan struct{})}
		close(s.ready)
		w := start(s, unlogged)
		w.Event(first.Event, first.AtMS)
		must(t, w.Close())
		if second, err := journal.Parse(s.written.Bytes()); err != nil || !cmp.Equal(first, second) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}

func allTraffic(path string) (events []event.Event, gaps journal.Gaps, err error) {
	traffic, gaps, err := journal.Traffic(path, nil)
	if err != nil {
		return nil, gaps, err
	}
	for e, err := range traffic {
		if err != nil {
			return nil, gaps, err
		}
		events = append(events, e)
	}
	return events, gaps, nil
}
