package storagetest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func ignore(string, []byte) error { return nil }

func invalidRequests(f *fixture) {
	s, ctx := f.store, f.Context()
	for _, key := range []string{"", "/", "a/", "/a", "a//b", "A", "a.b", "a b", "a*", "é", "a\x00", strings.Repeat("k", 129)} {
		_, err := s.Get(ctx, key)
		f.is(fmt.Sprintf("Get %q", key), err, storage.ErrInvalid)
		f.is(fmt.Sprintf("put %q", key), s.Commit(ctx, storage.Batch{Writes: []storage.Write{put("ok", "1"), put(key, "1")}}), storage.ErrInvalid)
		f.is(fmt.Sprintf("Scan %q", key+"/"), s.Scan(ctx, key+"/", ignore), storage.ErrInvalid)
	}
	f.is("a prefix without a slash", s.Scan(ctx, "a", ignore), storage.ErrInvalid)
	ok := []storage.Write{put("ok", "1")}
	for name, batch := range map[string]storage.Batch{
		"an empty value":            {Writes: []storage.Write{{Key: "ok", Value: []byte{}}}},
		"a key written twice":       {Writes: []storage.Write{put("ok", "1"), remove("ok")}},
		"a condition with no write": {Conditions: []storage.Condition{{Key: "other"}}, Writes: ok},
		"two conditions on a key":   {Conditions: []storage.Condition{{Key: "ok"}, {Key: "ok"}}, Writes: ok},
		"an empty condition":        {Conditions: []storage.Condition{{Key: "ok", Value: []byte{}}}, Writes: ok},
	} {
		f.is(name, s.Commit(ctx, batch), storage.ErrInvalid)
	}
	f.holds(s, "", nil)
}

// limits commits a batch that is at every limit at once, with the longest keys,
// after trying one step past each.
func limits(f *fixture) {
	s, ctx, l := f.store, f.Context(), f.store.Limits()
	f.require(l.Writes >= 900 && l.ValueBytes >= 768<<10 && l.BatchBytes >= 4<<20, "Limits = %+v, below the least that a store must allow", l)

	const keyBytes = 128
	source := noise(2, l.ValueBytes+1)
	spare := l.BatchBytes - l.Writes*(keyBytes+1)
	want := records{}
	var full, many []storage.Write
	for i := range l.Writes {
		key := fmt.Sprintf("%0*d", keyBytes, i)
		extra := min(spare, l.ValueBytes-1)
		spare -= extra
		want[key] = source[:1+extra]
		full = append(full, storage.Write{Key: key, Value: want[key]})
		many = append(many, put(key, "1"))
	}
	last := &full[len(full)-1]

	f.is("a write too many", s.Commit(ctx, storage.Batch{Writes: append(many, put("more", "1"))}), storage.ErrInvalid)
	f.is("a value too long", s.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: "a", Value: source}}}), storage.ErrInvalid)
	last.Value = source[:len(last.Value)+1]
	f.is("a batch too large", s.Commit(ctx, storage.Batch{Writes: full}), storage.ErrInvalid)
	f.holds(s, "", nil)

	last.Value = want[last.Key]
	f.is("a full batch", s.Commit(ctx, storage.Batch{Conditions: []storage.Condition{{Key: last.Key}}, Writes: full}), nil)
	f.holds(s, "", want)
	f.has(s, full[0].Key, full[0].Value)
	f.require(s.Limits() == l, "Limits changed from %+v to %+v", l, s.Limits())
}

// refuses checks that every method that takes a context fails with want.
func (f *fixture) refuses(ctx context.Context, s storage.Store, want error) {
	f.Helper()
	_, err := s.Get(ctx, "a")
	f.is("Get", err, want)
	_, err = s.Get(ctx, "absent")
	f.is("Get of an absent key", err, want)
	f.is("Scan", s.Scan(ctx, "", ignore), want)
	f.is("Scan of an empty prefix", s.Scan(ctx, "absent/", ignore), want)
	f.is("Commit", s.Commit(ctx, storage.Batch{Writes: []storage.Write{put("a", "refused")}}), want)
	f.is("Commit with a condition", s.Commit(ctx, replace("a", "1", "refused")), want)
	if n, ok := s.(storage.Notifier); ok {
		f.is("Notify", n.Notify(ctx), want)
	}
}

func endedContext(f *fixture) {
	f.write(f.store, put("a", "1"))
	cancelled, cancel := context.WithCancel(f.Context())
	cancel()
	f.refuses(cancelled, f.store, context.Canceled)
	expired, cancel := context.WithDeadline(f.Context(), time.Unix(0, 0))
	defer cancel()
	f.refuses(expired, f.store, context.DeadlineExceeded)
	f.holds(f.store, "", records{"a": []byte("1")})
}

func closed(f *fixture) {
	s := f.store
	f.write(s, put("a", "1"))
	f.is("Close", s.Close(), nil)
	f.is("a second Close", s.Close(), nil)
	f.refuses(f.Context(), s, storage.ErrClosed)
	if l, ok := s.(storage.Locker); ok {
		_, err := l.TryLock("a")
		f.is("TryLock", err, storage.ErrClosed)
	}
	if b, ok := s.(storage.Binder); ok {
		_, err := b.Bind(f.Context())
		f.is("Bind", err, storage.ErrClosed)
	}
}
