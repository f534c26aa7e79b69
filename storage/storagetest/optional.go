package storagetest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// as returns the handle as an optional interface, or skips the test.
func as[T any](f *fixture, s storage.Store) T {
	v, ok := s.(T)
	if !ok {
		f.Skip("the backend does not implement this interface")
	}
	return v
}

func (f *fixture) lock(s storage.Store, name string, want error) (unlock func()) {
	f.Helper()
	unlock, err := as[storage.Locker](f, s).TryLock(name)
	f.is(fmt.Sprintf("TryLock %q", name), err, want)
	return unlock
}

func locks(f *fixture) {
	s := f.store
	unlock := f.lock(s, "one", nil)
	f.lock(s, "one", storage.ErrLocked)
	f.lock(s, strings.Repeat("n", 128), nil)
	unlock()
	late := f.lock(s, "one", nil)
	unlock() // A second call must not release the new holder.
	f.lock(s, "one", storage.ErrLocked)
	for _, name := range []string{"", "a/b", "..", "A", strings.Repeat("n", 129)} {
		f.lock(s, name, storage.ErrInvalid)
	}
	f.holds(s, "", nil)

	f.is("Close", s.Close(), nil)
	next := f.open(home)
	f.lock(next, "one", nil)
	late() // Nor must a call after Close.
	f.lock(next, "one", storage.ErrLocked)
	if !f.OneNamespace {
		f.lock(f.open("b"), "one", nil)
	}
}

func locksBetweenHandles(f *fixture) {
	other := f.rival()
	unlock := f.lock(f.store, "one", nil)
	f.lock(other, "one", storage.ErrLocked)
	f.lock(other, "one", storage.ErrLocked) // A failed try disturbs nothing.
	unlock()
	f.lock(other, "one", nil)
	f.lock(f.store, "one", storage.ErrLocked)
}

func notices(f *fixture) {
	a := as[storage.Notifier](f, f.store)
	b, c := as[storage.Notifier](f, f.rival()), as[storage.Notifier](f, f.rival())
	first := b.Notices()
	for range 3 { // Notify does not wait for a reader.
		f.is("Notify", a.Notify(f.Context()), nil)
	}
	f.wakes(a, b)
	f.wakes(a, c)
	f.wakes(b, a)
	f.require(b.Notices() == first, "Notices returned a second channel")
	f.holds(f.store, "", nil)

	channel := a.Notices()
	f.is("Close", f.store.Close(), nil)
	select {
	case _, open := <-channel:
		f.require(open, "Close closed the channel of notices")
	default:
	}
	f.wakes(c, b)
}

// wakes repeats a notice, as [storage.Notifier] asks of a sender, until it arrives.
func (f *fixture) wakes(from, to storage.Notifier) {
	f.Helper()
	channel, woken := to.Notices(), false
	for deadline := time.Now().Add(time.Minute); !woken && time.Now().Before(deadline); {
		f.is("Notify", from.Notify(f.Context()), nil)
		select {
		case <-channel:
			woken = true
		case <-time.After(100 * time.Millisecond):
		}
	}
	f.require(woken, "no notice arrived")
}

func binding(f *fixture) {
	s, ctx := f.store, f.Context()
	bind := func(s storage.Store) string {
		id, err := as[storage.Binder](f, s).Bind(ctx)
		f.is("Bind", err, nil)
		return id
	}
	f.write(s, put("a", "1"))
	first := bind(s)
	f.require(first != "" && bind(f.rival()) == first, "two handles disagree on the id %q", first)
	f.require(f.Swap != nil, "a Binder's Backend needs Swap")

	f.Swap(1)
	f.refuses(ctx, s, storage.ErrSwitched)
	f.is("a commit that would hold in an empty database", s.Commit(ctx, replace("new", "", "1")), storage.ErrSwitched)
	f.require(bind(s) != first, "two databases share the id %q", first)
	f.holds(s, "", nil)
	f.write(s, put("a", "1"), put("second", "1"))

	f.Swap(0)
	f.refuses(ctx, s, storage.ErrSwitched)
	f.Swap(1)
	f.has(s, "second", []byte("1"))
	f.Swap(0)
	f.require(bind(s) == first, "the first database's id changed")
	f.holds(s, "", records{"a": []byte("1")})
}

func scrubbing(f *fixture) {
	scrubber := as[storage.Scrubber](f, f.store)
	f.require(f.Folder != nil, "a Scrubber's Backend needs Folder")
	inFiles := func() bool {
		paths, err := filepath.Glob(filepath.Join(f.Folder(), "*"))
		f.is("Glob", err, nil)
		return slices.ContainsFunc(paths, func(path string) bool {
			data, _ := os.ReadFile(path) // One may be a folder.
			return bytes.Contains(data, []byte("private"))
		})
	}
	f.write(f.store, put("a", "first"))
	f.write(f.store, put("a", strings.Repeat("private", 9000)))
	f.write(f.store, remove("a"))
	f.require(inFiles(), "the files have nothing to scrub")
	f.is("Scrub", scrubber.Scrub(f.Context()), nil)
	f.require(!inFiles(), "a deleted value is still in the files")
}
