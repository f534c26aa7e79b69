package journalwriter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// sender is the Subject of one sender's id.
type sender string

func (s sender) Name() string               { return string(s) }
func (s sender) Covers(e *event.Event) bool { return e.Sender.ID == string(s) }
func (s sender) NamedIn(turnID string) bool { return strings.Contains(turnID, string(s)) }

func said(id int, by, text string) *event.Event {
	e := message(id)
	e.Sender.ID, e.Text = by, text
	return e
}

func amended(kind event.Kind, target int, e *event.Event) *event.Event {
	e.Kind, e.Target = kind, fmt.Sprint(target)
	return e
}

// wantTexts checks which texts are in the bytes of a folder's files. Those after "!" must not be.
func wantTexts(t *testing.T, dir string, texts ...string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	var all []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		all = append(all, data...)
	}
	for _, text := range texts {
		if text, gone := strings.CutPrefix(text, "!"); strings.Contains(string(all), text) == gone {
			t.Errorf("%q is there: %v", text, gone)
		}
	}
}

func TestEraseLosesNothingOfAnotherWriter(t *testing.T) {
	dir := t.TempDir()
	w, err := Open(dir, unlogged)
	must(t, err)
	w.Event(said(1, "bob", "private"), 1)
	w.Explanation(ended(event.Delivered, 2))
	shared := ended(event.Digest, 2)
	shared.Outcome.Event.ID, shared.Outcome.TurnID = "2", "turn/digest/bob//s/1"
	w.Explanation(shared)
	must(t, w.Flush(t.Context()))
	torn := filepath.Join(dir, "journal-20200101T000000Z-AAAAAAAA-000001.jsonl")
	must(t, os.WriteFile(torn, []byte(`{"journal":1,"at_ms":1,"event":{"sender":{"id":"bob"},"text":"private`), 0o600))

	var writing sync.WaitGroup
	writing.Go(func() {
		for id := range 500 {
			w.Event(said(2+id, "ana", "ordinary"), 3)
			_ = w.Flush(t.Context())
		}
	})
	erased, err := Erase(dir, sender("bob"))
	writing.Wait()
	must(t, err)
	must(t, w.Close())
	wantTexts(t, dir, "!private", "!bob", "!delivered")
	if events, gaps, err := allTraffic(dir); erased != 1 || len(events) != 500 || gaps != (journal.Gaps{}) || err != nil {
		t.Errorf("erased %d, and left %d events with %+v, %v", erased, len(events), gaps, err)
	}
	if x, _, _ := journal.Explain(dir, shared.Outcome.Event); x.Outcome.TurnID != event.ErasedTurnID {
		t.Errorf("the other event of the turn is explained as %+v", x.Outcome)
	}
	must(t, os.WriteFile(torn, []byte("\xff\xfeb\x00o\x00b\x00"), 0o600))
	if _, err := Erase(dir, sender("bob")); err == nil {
		t.Error("a file that cannot be searched passes for erased")
	}
	if erased, err := Erase(filepath.Join(dir, "none"), sender("bob")); erased != 0 || err != nil {
		t.Errorf("with no folder: %d, %v", erased, err)
	}
}

func TestRetractedTextIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		w, err := Open(dir, unlogged)
		must(t, err)
		w.Event(said(1, "bob", "regretted"), 1)
		w.Event(amended(event.KindEdit, 1, said(2, "bob", "reworded")), 2)
		w.Event(amended(event.KindDelete, 1, said(3, event.UnknownSender, "quoted")), 3)
		w.Event(said(4, "ana", "hers"), 4)
		w.Event(amended(event.KindDelete, 4, said(5, "eve", "")), 5)
		w.Event(amended(event.KindDelete, 7, said(6, "bob", "")), 6)
		time.Sleep(retractAfter)
		synctest.Wait()
		wantTexts(t, dir, "!regretted", "!reworded", "!quoted", "hers")

		w.Event(said(7, "bob", "overtaken"), 7)
		retracted := ended(event.Dropped, 7)
		retracted.Outcome.Reason = event.ReasonRetracted
		w.Explanation(retracted)
		must(t, w.Close())
		wantTexts(t, dir, "!overtaken")
		if events, gaps, err := allTraffic(dir); len(events) != 7 || gaps != (journal.Gaps{}) || err != nil {
			t.Errorf("got %d events, %+v, %v", len(events), gaps, err)
		}
	})
}

func TestLinesExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		dir := t.TempDir()
		w, err := Open(dir, unlogged)
		must(t, err)
		for id, text := range []string{"first", "second", "third", "fourth"} {
			w.Event(said(id, "ana", text), time.Now().UnixMilli())
			time.Sleep(day * 3 / 4)
		}
		wantTexts(t, dir, "first")
		w.SetMaxAge(7 * day.Milliseconds())
		time.Sleep(4*day + 2*expireEvery)
		wantTexts(t, dir, "!first", "second")
		time.Sleep(day)
		if files, _ := journal.Files(dir); len(files) != 1 {
			t.Errorf("%d files are left of two", len(files))
		}
		w.SetMaxAge(1)
		must(t, w.Close())
		wantTexts(t, dir, "!third", "!fourth")
	})
}

func TestAnErasureThatFailedIsFinishedByTheNext(t *testing.T) {
	dir := t.TempDir()
	w, err := Open(dir, unlogged)
	must(t, err)
	w.Event(said(1, "bob", "private"), 1)
	must(t, w.Close())
	explanations := filepath.Join(dir, "journal-20200101T000000Z-AAAAAAAA-000001.jsonl")
	must(t, os.WriteFile(explanations, []byte("\xff\xfe"), 0o600))
	if _, err := Erase(dir, sender("bob")); err == nil {
		t.Fatal("a file that cannot be edited is no error")
	}

	must(t, os.WriteFile(explanations, record{Explanation: new(ended(event.Delivered, 2))}.encode(), 0o600))
	wantTexts(t, dir, "because")
	_, err = Erase(dir, sender("bob"))
	must(t, err)
	wantTexts(t, dir, "!private", "!because")
}
