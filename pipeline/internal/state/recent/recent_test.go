package recent

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A fixture is a record on a disk. Its event number n has the id n.
type fixture struct {
	*Events
	t    *testing.T
	disk *stagetest.Disk
	log  *table.Log
	head Marks
	now  int64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, disk: stagetest.NewDisk()}
	f.restart()
	return f
}

func (f *fixture) restart() {
	var c record.Coder
	stagetest.Must(f.t, c.Decode(bytes.Clone(c.Encode(&f.head)), &f.head))
	f.Events = New(&f.head, f.disk)
	f.log = f.disk.Load(f.t, stagetest.Tables(f.Tables())...)
	stagetest.Must(f.t, f.Load())
}

func (f *fixture) commit() { f.disk.Commit(f.t, f.log.Seal(f.Seal(nil), false)) }

func ref(number uint64) event.Ref { return event.Ref{Source: "mail", ID: fmt.Sprint(number)} }

func (f *fixture) add(count int) {
	for range count {
		n := f.Next()
		f.Add(&Entry{At: f.now, Ref: ref(n), Sender: fmt.Sprint("sender-", n%2), Features: []uint32{uint32(n), 7}})
	}
	f.commit()
}

func (f *fixture) has(number uint64) bool {
	e, err := f.Find(ref(number), f.now)
	stagetest.Must(f.t, err)
	if e != nil {
		stagetest.Equal(f.t, "features", e.Features, []uint32{uint32(number), 7})
	}
	return e != nil
}

// count reads everything in both directions.
func (f *fixture) count() int {
	var forwards, backwards []Entry
	for start := uint64(0); start < f.Next(); {
		entries, next, err := f.From(start, f.now)
		stagetest.Must(f.t, err)
		forwards, start = append(forwards, entries...), next
	}
	for end := uint64(math.MaxUint64); end > 0; {
		entries, next, err := f.Before(end, f.now)
		stagetest.Must(f.t, err)
		backwards, end = append(entries, backwards...), next
	}
	stagetest.Equal(f.t, "entries read backwards", backwards, forwards)
	return len(forwards)
}

func (f *fixture) expire() {
	for changed := true; changed; {
		var err error
		changed, err = f.Expire(f.now)
		stagetest.Must(f.t, err)
	}
	f.commit()
}

func TestEntriesSurviveRestarts(t *testing.T) {
	f := newFixture(t)
	stagetest.Equal(t, "entries", f.count(), 0)
	total := 0
	for _, count := range []int{1, 2, 252, 1, 1, 600, 3} {
		f.add(count)
		f.restart()
		total += count
		stagetest.Equal(t, "entries", f.count(), total)
		stagetest.Equal(t, "found", []bool{f.has(0), f.has(f.Next() - 1), f.has(f.Next())}, []bool{true, true, false})
	}
	stagetest.Equal(t, "records", len(f.disk.Keys(prefix)), total/blockEntries)
}

func TestOnlyTheLatestAreKept(t *testing.T) {
	f := newFixture(t)
	f.add(MaxEntries)
	f.add(1000)
	f.restart()
	stagetest.Equal(t, "found", []bool{f.has(0), f.has(999), f.has(1000), f.has(f.Next() - 1)}, []bool{false, false, true, true})
	stagetest.Equal(t, "records", len(f.disk.Keys(prefix)), ringBlocks)
}

func TestOldEntriesAreErased(t *testing.T) {
	f := newFixture(t)
	f.add(300)
	f.now = 2 * graceMS
	f.add(300)
	f.now = MaxAgeMS
	stagetest.Equal(t, "entries", f.count(), 300)
	f.now += graceMS
	f.expire()
	f.restart()
	f.now = 0 // This would show any entry that is only hidden.
	stagetest.Equal(t, "entries", f.count(), 300)
	f.now = 2 * MaxAgeMS
	f.expire()
	f.restart()
	f.now = 0
	stagetest.Equal(t, "entries and records", []int{f.count(), len(f.disk.Keys(prefix))}, []int{0, 0})
}

func TestEditErasesOneSender(t *testing.T) {
	f := newFixture(t)
	f.add(590)
	f.add(10)
	erase := func() {
		for start := uint64(0); start < f.Next(); {
			var err error
			start, err = f.Edit(start, func(e *Entry) bool { return e.Sender != "sender-1" })
			stagetest.Must(t, err)
		}
	}
	erase()
	stagetest.Equal(t, "entries before the commit", f.count(), 300)
	f.commit()
	f.restart()
	stagetest.Equal(t, "entries", f.count(), 300)
	for _, key := range f.disk.Keys(prefix) {
		stagetest.Equal(t, key+" names the sender", bytes.Contains(f.disk.Records[key], []byte("sender-1")), false)
	}
	erase()
	stagetest.Equal(t, "bytes to write for no change", f.Pending(), 0)
}

func TestDamageLosesOnlyWhatItTouches(t *testing.T) {
	f := newFixture(t)
	f.add(600)
	f.disk.Damage(blockKey(0))
	problems, err := f.Verify()
	stagetest.Must(t, err)
	stagetest.Equal(t, "problems", problems, []string{"recent/0 is damaged, so 1 events cannot be listed or given feedback"})
	stagetest.Equal(t, "entries", f.count(), 599)

	f.summaries.Delete(1)
	f.summaries.Put(9, summary{}, table.Never)
	f.chunks.Put(9, chunk{}, table.Never)
	f.commit()
	f.restart()
	stagetest.Equal(t, "entries after damage to the log", f.count(), 599)
}

func TestStoreFailuresAreReported(t *testing.T) {
	f := newFixture(t)
	f.add(300)
	f.disk.GetErr = errors.New("no disk")
	_, findErr := f.Find(ref(0), 0)
	_, expireErr := f.Expire(2 * MaxAgeMS)
	_, verifyErr := f.Verify()
	f.summaries.Delete(0)
	for _, err := range []error{findErr, expireErr, verifyErr, f.Load()} {
		stagetest.Equal(t, "error", err, f.disk.GetErr)
	}
}
