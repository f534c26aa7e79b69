// Package storagetest is the conformance suite of the storage interface. Every
// backend passes it, and one written elsewhere can run it too.
package storagetest

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// An Opener returns a new handle on a namespace of one database. The suite
// calls it from one goroutine, and closes what it returns.
type Opener func(namespace string) (storage.Store, error)

// A Backend tells the suite how to reach the code under test.
type Backend struct {
	// New returns an Opener whose namespaces are all empty. It is called once
	// for each test. On a shared server it can put a unique prefix of up to 40
	// bytes before each name.
	New func(t *testing.T) Opener

	// OneHandle says that a namespace cannot be open twice at once.
	OneHandle bool

	// OneNamespace says that the Opener ignores its argument.
	OneNamespace bool

	// Swap is needed for a [storage.Binder]. It puts the database of the given
	// number, empty at first, behind the latest Opener. That starts on number 0.
	Swap func(database int)

	// Folder is needed for a [storage.Scrubber]. It returns the folder that holds the
	// latest Opener's files.
	Folder func() string
}

// Run tests a backend against [storage.Store], and against [storage.Locker],
// [storage.Notifier], [storage.Binder], [storage.Snapshotter] and [storage.Scrubber]
// if its handles implement them.
func Run(t *testing.T, backend Backend) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"PutGetDelete", putGetDelete},
		{"ValuesAreBytes", valuesAreBytes},
		{"KeysAreDistinct", keysAreDistinct},
		{"Conditions", conditions},
		{"ConditionsCompareValues", conditionsCompareValues},
		{"RandomCommits", randomCommits},
		{"Reopen", reopen},
		{"Namespaces", namespaces},
		{"FormerOwnerIsFenced", formerOwnerIsFenced},
		{"RacingCommits", racingCommits},
		{"InvalidRequests", invalidRequests},
		{"Limits", limits},
		{"EndedContext", endedContext},
		{"Closed", closed},
		{"ScanPrefixes", scanPrefixes},
		{"ScanStops", scanStops},
		{"ScanMany", scanMany},
		{"ScanLarge", scanLarge},
		{"ScanWhileWriting", scanWhileWriting},
		{"Locks", locks},
		{"LocksBetweenHandles", locksBetweenHandles},
		{"Notices", notices},
		{"Binding", binding},
		{"Scrubbing", scrubbing},
		{"Snapshots", snapshots},
		{"SnapshotsUnderLoad", snapshotsUnderLoad},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &fixture{T: t, Backend: backend, opener: backend.New(t)}
			f.store = f.open(home)
			test.run(f)
		})
	}
}

// home is the namespace of a fixture's first handle.
const home = "a"

// A fixture is one test's empty database, with a handle on it.
type fixture struct {
	*testing.T
	Backend
	opener Opener
	store  storage.Store
}

// records are a namespace's keys and values.
type records map[string][]byte

func (f *fixture) open(namespace string) storage.Store {
	f.Helper()
	s, err := f.opener(namespace)
	f.is("open", err, nil)
	f.Cleanup(func() { f.is("Close", s.Close(), nil) })
	return s
}

// rival returns a second handle on the namespace if there can be one, and
// otherwise the first.
func (f *fixture) rival() storage.Store {
	if f.OneHandle {
		return f.store
	}
	return f.open(home)
}

func (f *fixture) require(ok bool, format string, args ...any) {
	f.Helper()
	if !ok {
		f.Fatalf(format, args...)
	}
}

func (f *fixture) is(what string, got, want error) {
	f.Helper()
	f.require(errors.Is(got, want), "%s: got error %v, want %v", what, got, want)
}

func (f *fixture) write(s storage.Store, writes ...storage.Write) {
	f.Helper()
	f.is("Commit", s.Commit(f.Context(), storage.Batch{Writes: writes}), nil)
}

// fill stores records in as few batches as the limits allow.
func (f *fixture) fill(s storage.Store, all records) {
	f.Helper()
	var writes []storage.Write
	size := 0
	for key, value := range all {
		size += len(key) + len(value)
		if size > s.Limits().BatchBytes || len(writes) == s.Limits().Writes {
			f.write(s, writes...)
			writes, size = nil, len(key)+len(value)
		}
		writes = append(writes, storage.Write{Key: key, Value: value})
	}
	f.write(s, writes...)
}

// has checks one key with Get. A nil value means that it is absent.
func (f *fixture) has(s storage.Store, key string, want []byte) {
	f.Helper()
	got, err := s.Get(f.Context(), key)
	if want == nil {
		f.is("Get "+key, err, storage.ErrNotFound)
		return
	}
	f.is("Get "+key, err, nil)
	f.require(bytes.Equal(got, want), "Get %s = %.40q, want %.40q", key, got, want)
}

// holds checks that a scan visits exactly the wanted records, once each. It
// keeps the values until the scan is over, as a caller may.
func (f *fixture) holds(s storage.Store, prefix string, want records) {
	f.Helper()
	got := records{}
	f.is("Scan", s.Scan(f.Context(), prefix, func(key string, value []byte) error {
		f.require(got[key] == nil, "Scan %q visited %s twice", prefix, key)
		got[key] = value
		return nil
	}), nil)
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		f.require(bytes.Equal(got[key], want[key]), "Scan %q: %s = %.40q, want %.40q", prefix, key, got[key], want[key])
	}
}

func put(key, value string) storage.Write { return storage.Write{Key: key, Value: []byte(value)} }

func remove(key string) storage.Write { return storage.Write{Key: key} }

// replace moves key from one value to another, along with other writes. An
// empty old value means that the key is absent.
func replace(key, old, next string, others ...storage.Write) storage.Batch {
	condition := storage.Condition{Key: key}
	if old != "" {
		condition.Value = []byte(old)
	}
	return storage.Batch{Conditions: []storage.Condition{condition}, Writes: append(others, put(key, next))}
}

// noise returns n bytes that no backend can compress.
func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // It never fails.
	return b
}
