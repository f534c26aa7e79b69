package storagetest

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// numbered returns n records of the given size under "r/".
func numbered(n, size int) records {
	source := noise(3, n+size)
	all := records{}
	for i := range n {
		all["r/"+strconv.Itoa(i)] = source[i : i+size]
	}
	return all
}

func scanPrefixes(f *fixture) {
	f.holds(f.store, "", nil)
	all := records{}
	for _, key := range []string{"a", "a/-", "a/1", "a/z", "a/b/c", "a/b", "a-/1", "a0", "a0/1", "a_/1", "ab/1", "b/a/1"} {
		all[key] = []byte(key)
	}
	f.fill(f.store, all)
	f.write(f.store, put("a/deleted", "1"))
	f.write(f.store, remove("a/deleted"))
	for _, prefix := range []string{"", "a/", "a/b/", "a_/", "a/1/", "c/"} {
		want := records{}
		for key, value := range all {
			if strings.HasPrefix(key, prefix) {
				want[key] = value
			}
		}
		f.holds(f.store, prefix, want)
	}
}

func scanStops(f *fixture) {
	f.fill(f.store, numbered(20, 8))
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	enough := errors.New("enough")
	for _, stop := range []struct {
		visit func() error
		want  error
	}{
		{func() error { return enough }, enough},
		{func() error { return storage.ErrNotFound }, storage.ErrNotFound},
		{func() error { cancel(); return nil }, context.Canceled},
	} {
		visits := 0
		f.is("Scan", f.store.Scan(ctx, "r/", func(string, []byte) error {
			visits++
			return stop.visit()
		}), stop.want)
		f.require(visits == 1, "Scan made %d visits before it gave %v, want 1", visits, stop.want)
	}
	f.write(f.store, put("after", "1"))
}

// scanMany passes the number of records that any backend puts in a page.
func scanMany(f *fixture) {
	all := numbered(1100, 20)
	f.fill(f.store, all)
	f.holds(f.store, "r/", all)
}

// scanLarge passes the number of bytes that any backend puts in a page.
func scanLarge(f *fixture) {
	all := numbered(12, 768<<10)
	f.fill(f.store, all)
	f.holds(f.store, "r/", all)
}

// scanWhileWriting calls the store from visit: it reads, scans, deletes what it
// has seen, and adds records on both sides of the scan's position.
func scanWhileWriting(f *fixture) {
	s := f.store
	all := numbered(1100, 20)
	f.fill(s, all)
	f.write(s, put("other/1", "1"))
	seen := map[string]bool{}
	f.is("Scan", s.Scan(f.Context(), "r/", func(key string, value []byte) error {
		if all[key] == nil {
			return nil
		}
		f.require(!seen[key], "Scan visited %s twice", key)
		seen[key] = true
		if n := strconv.Itoa(len(seen)); len(seen)%100 == 1 {
			f.has(s, key, value)
			f.holds(s, "other/", records{"other/1": []byte("1")})
			f.write(s, remove(key), put("r/-"+n, "before"), put("r/z"+n, "after"),
				storage.Write{Key: "grow/" + n, Value: noise(4, 64<<10)})
		}
		return nil
	}), nil)
	f.require(len(seen) == len(all), "Scan visited %d of %d records", len(seen), len(all))
}
