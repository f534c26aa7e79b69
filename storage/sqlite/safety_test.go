package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func wantIs(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got error %v, want %v", what, got, want)
	}
}

func TestAStoreCutToNoBytesIsRefused(t *testing.T) {
	for _, marker := range []string{"used", "knock"} { // the latter as the first release leaves it
		path := closedStore(t)
		must(t, os.Rename(filepath.Join(path+"-locks", "used"), filepath.Join(path+"-locks", marker)))
		must(t, os.Truncate(path, 0))
		_, err := Open(t.Context(), "sqlite:"+path)
		wantIs(t, "Open", err, storage.ErrEmptied)
		_, err = OpenReadOnly(t.Context(), "sqlite:"+path)
		wantIs(t, "OpenReadOnly", err, storage.ErrEmptied)
		if got := files(t, filepath.Dir(path)); !cmp.Equal(got, map[string]string{"store.db": ""}) {
			t.Errorf("the refusal left %d files, or wrote", len(got))
		}

		must(t, os.Remove(path)) // as the error advises
		must(t, write(t, open(t, path), "a", []byte("1")))
	}
}

func TestReadOnlyCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "empty"), nil, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "copy"), []byte(onDisk(t, closedStore(t))), 0o600))
	before := files(t, dir)
	for _, name := range []string{"missing", "missing/store.db", "empty"} {
		_, err := OpenReadOnly(t.Context(), "sqlite:"+filepath.Join(dir, name))
		wantIs(t, name, err, storage.ErrNoStore)
	}

	s, err := OpenReadOnly(t.Context(), "sqlite:"+filepath.Join(dir, "copy"))
	must(t, err)
	_, err = s.Get(t.Context(), "r/1")
	must(t, errors.Join(err, s.Verify(t.Context())))
	wantIs(t, "Commit", write(t, s, "r/1", nil), storage.ErrReadOnly)
	_, err = s.TryLock("owner")
	must(t, errors.Join(err, s.Close()))
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || !cmp.Equal(files(t, dir), before) {
		t.Errorf("the folder changed, and has %v", entries)
	}
}

func TestReadOnlyBesideAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		owner := open(t, scratch(t))
		unlock, err := owner.TryLock("owner")
		must(t, err)
		s, err := OpenReadOnly(t.Context(), "sqlite:"+owner.path)
		must(t, err)
		defer func() { must(t, s.Close()) }()

		must(t, write(t, owner, "a", []byte("1")))
		_, err = s.Get(t.Context(), "a")
		must(t, errors.Join(err, s.Notify(t.Context())))
		<-owner.Notices()
		_, err = s.TryLock("owner")
		wantIs(t, "a lock that is held", err, storage.ErrLocked)
		unlock()
		stale := filepath.Join(s.path+"-locks", "lock.default.owner")
		must(t, os.WriteFile(stale, nil, 0o600))
		_, err = s.TryLock("owner")
		must(t, errors.Join(err, os.Remove(stale)))
	})
}

// The store is too large to be rewritten, and takes several steps to scrub. Its rows
// come after the filler, so they are not in the first step.
func TestErasedValuesLeaveALargeFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, live := open(t, scratch(t)), map[string]string{}
		for i := range shrinkMaxBytes>>22 + 1 {
			must(t, write(t, s, "filler/"+strconv.Itoa(i), make([]byte, 4<<20)))
		}
		for round := range 30 {
			churn(t, s, round, live)
		}
		must(t, s.table.emptyLog())
		if traces(t, s.path, live) == 0 {
			t.Fatal("SQLite left no stray copy in the file")
		}
		churn(t, s, 30, live)
		left := files(t, filepath.Dir(s.path))

		must(t, s.Close())
		if n := traces(t, s.path, live); n > 0 {
			t.Errorf("%d erased values are left after a clean stop", n)
		}

		s = open(t, restore(t, left["store.db"], left["store.db-wal"]))
		must(t, write(t, s, "head", []byte("1")))
		time.Sleep(time.Second)
		if n := traces(t, s.path, live); n > 0 {
			t.Errorf("%d erased values are left a second after the start that follows a crash", n)
		}
		must(t, s.Verify(t.Context()))
		for key, mark := range live {
			if value, err := s.Get(t.Context(), key); err != nil || len(bytes.ReplaceAll(value, []byte(mark), nil)) > 0 {
				t.Fatalf("Get %s = %.40q, %v", key, value, err)
			}
		}
	})
}

func TestAFileThatIsMostlyFreeShrinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, scratch(t))
		must(t, errors.Join(write(t, s, "a", make([]byte, 1<<20)), write(t, s, "a", nil)))
		time.Sleep(gapsDelay + scrubIdle)
		if n := len(onDisk(t, s.path)); n > 4*pageBytes {
			t.Errorf("the file has %d bytes", n)
		}
	})
}

func TestADamagedPageHasNoGap(t *testing.T) {
	for name, header := range map[string]string{
		"too many cells":          "\x0d\x00\x00\xff\xff\x0f\x00\x00",
		"content past the end":    "\x0d\x00\x00\x00\x00\xff\x00\x00",
		"a row before the others": "\x0d\x00\x00\x00\x01\x0f\x00\x00\x01\x00",
	} {
		if gap := gapOf(append([]byte(header), make([]byte, pageBytes-len(header))...)); gap != nil {
			t.Errorf("%s: the gap has %d bytes", name, len(gap))
		}
	}
}

// A crashed store has three commits in its log. Damage before the last is refused,
// and any cut, which is what a crash does, is not.
func TestDamageInTheLogIsRefused(t *testing.T) {
	path := scratch(t)
	s := open(t, path)
	var last int // where the last commit starts
	for i := range 3 {
		last = len(files(t, filepath.Dir(path))["store.db-wal"])
		must(t, write(t, s, strconv.Itoa(i), []byte("1")))
	}
	left := files(t, filepath.Dir(path))
	file, log := left["store.db"], left["store.db-wal"]
	flip := func(at int) string { return log[:at] + string([]byte{log[at] ^ 1}) + log[at+1:] }

	for at, good := range map[int]int{0: 0, 17: 0, 40: logHeaderBytes, 100: logHeaderBytes, last - 1: last - frameBytes} {
		path := restore(t, file, flip(at))
		_, err := Open(t.Context(), "sqlite:"+path)
		wantError(t, err, fmt.Sprintf("cutting that file to %d bytes", good))
		wantUnchanged(t, path, file, flip(at))
		must(t, os.Truncate(path+"-wal", int64(good)))
		open(t, path)
	}
	for _, torn := range []string{flip(last + 100), log[:last+100], log[:last] + strings.Repeat("\x00", frameBytes) + log[last+frameBytes:]} {
		if _, err := open(t, restore(t, file, torn)).Get(t.Context(), "1"); err != nil {
			t.Errorf("the commit before one that was cut short: %v", err)
		}
	}
}
