package storagetest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func putGetDelete(f *fixture) {
	s := f.store
	f.has(s, "a", nil)
	f.write(s)
	f.write(s, put("a", "1"), put("b", "2"), remove("never"))
	f.has(s, "a", []byte("1"))
	f.write(s, put("a", "3"), remove("b"))
	f.has(s, "a", []byte("3"))
	f.has(s, "b", nil)
	f.write(s, remove("b"))
	f.write(s, put("b", "4"))
	f.holds(s, "", records{"a": []byte("3"), "b": []byte("4")})
}

func valuesAreBytes(f *fixture) {
	all := records{"zero": {0}, "broken": {0xff, 0xfe, 0}, "null": []byte("null"), "digits": []byte("007"), "noise": noise(1, 5000)}
	f.fill(f.store, all)
	for key, value := range all {
		f.has(f.store, key, value)
	}
	f.holds(f.store, "", all)
}

func keysAreDistinct(f *fixture) {
	all := records{}
	for _, key := range []string{
		"a", "a/b", "a-b", "a_b", "ab", "a/b/c", "0", "00", "1e1", "10", "-", "_", "_id",
		strings.Repeat("k", 128), strings.Repeat("k/", 63) + "k",
	} {
		all[key] = []byte(key)
	}
	f.fill(f.store, all)
	for key, value := range all {
		f.has(f.store, key, value)
	}
	f.holds(f.store, "", all)
}

func conditions(f *fixture) {
	s, ctx := f.store, f.Context()
	f.is("a value, on an absent key", s.Commit(ctx, replace("head", "0", "1", put("x", "no"))), storage.ErrConflict)
	f.is("absent, on an absent key", s.Commit(ctx, replace("head", "", "1", put("kept", "1"))), nil)
	for _, old := range []string{"", "0", "11"} {
		f.is("a wrong condition", s.Commit(ctx, replace("head", old, "2", put("x", "no"), remove("kept"))), storage.ErrConflict)
	}
	f.holds(s, "", records{"head": []byte("1"), "kept": []byte("1")})

	both := storage.Batch{
		Conditions: []storage.Condition{{Key: "head", Value: []byte("1")}, {Key: "kept", Value: []byte("0")}},
		Writes:     []storage.Write{remove("head"), remove("kept")},
	}
	f.is("one wrong condition of two", s.Commit(ctx, both), storage.ErrConflict)
	f.has(s, "head", []byte("1"))
	both.Conditions[1].Value = []byte("1")
	f.is("conditional deletes", s.Commit(ctx, both), nil)
	f.is("the same deletes again", s.Commit(ctx, both), storage.ErrConflict)
	f.is("absent, on a deleted key", s.Commit(ctx, replace("head", "", "3")), nil)
	f.holds(s, "", records{"head": []byte("3")})
}

// conditionsCompareValues catches a backend that trusts a cached revision.
func conditionsCompareValues(f *fixture) {
	s, other, ctx := f.store, f.rival(), f.Context()
	f.is("create", s.Commit(ctx, replace("head", "", "1")), nil)
	f.write(other, put("head", "2"))
	f.write(other, put("head", "1"))
	f.is("a value that came back", s.Commit(ctx, replace("head", "1", "3")), nil)
	f.write(other, put("head", "4"))
	f.is("a value that this handle never saw", s.Commit(ctx, replace("head", "4", "5")), nil)
	f.write(other, remove("head"))
	f.is("an absence that this handle never saw", s.Commit(ctx, replace("head", "", "6")), nil)
	f.is("the same value again", s.Commit(ctx, replace("head", "6", "6")), nil)
	f.has(other, "head", []byte("6"))
}

// randomCommits compares two handles with a map over seeded batches.
func randomCommits(f *fixture) {
	r := rand.New(rand.NewPCG(1, 2))
	values := [][]byte{nil, []byte("x"), []byte("y")}
	handles := []storage.Store{f.store, f.rival()}
	model := records{}
	for step := range 120 {
		var batch storage.Batch
		var want error
		for _, n := range r.Perm(5)[:1+r.IntN(3)] {
			key := "k/" + strconv.Itoa(n)
			batch.Writes = append(batch.Writes, storage.Write{Key: key, Value: values[r.IntN(3)]})
			if r.IntN(3) == 0 {
				c := storage.Condition{Key: key, Value: values[r.IntN(3)]}
				batch.Conditions = append(batch.Conditions, c)
				if !bytes.Equal(model[key], c.Value) {
					want = storage.ErrConflict
				}
			}
		}
		f.is(fmt.Sprintf("step %d, %q", step, batch), handles[r.IntN(2)].Commit(f.Context(), batch), want)
		for _, w := range batch.Writes {
			if want == nil {
				model[w.Key] = w.Value
			}
			f.has(handles[r.IntN(2)], w.Key, model[w.Key])
		}
	}
	f.holds(f.store, "", model)
}

func reopen(f *fixture) {
	f.write(f.store, put("head", "1"), put("gone", "1"))
	f.write(f.store, remove("gone"))
	f.is("Close", f.store.Close(), nil)
	s := f.open(home)
	f.is("a condition on an earlier handle's value", s.Commit(f.Context(), replace("head", "1", "2")), nil)
	f.holds(s, "", records{"head": []byte("2")})
}

func namespaces(f *fixture) {
	if f.OneNamespace {
		f.Skip("the backend has one namespace")
	}
	stores := map[string]storage.Store{home: f.store}
	for _, name := range []string{"a-b", "a_b", "ab"} {
		stores[name] = f.open(name)
	}
	for name, s := range stores {
		f.is("create in "+name, s.Commit(f.Context(), replace("head", "", name, put("only/"+name, "1"))), nil)
	}
	for name, s := range stores {
		f.holds(s, "", records{"head": []byte(name), "only/" + name: []byte("1")})
	}
	f.write(stores["ab"], remove("head"))
	f.is("Close", stores["ab"].Close(), nil)
	f.has(f.store, "head", []byte(home))
}

func formerOwnerIsFenced(f *fixture) {
	former, owner, ctx := f.store, f.rival(), f.Context()
	f.is("claim", former.Commit(ctx, replace("head", "", "former-1")), nil)
	f.is("take over", owner.Commit(ctx, replace("head", "former-1", "owner-1")), nil)
	f.is("a late commit", former.Commit(ctx, replace("head", "former-1", "former-2", put("x", "late"))), storage.ErrConflict)
	f.holds(former, "", records{"head": []byte("owner-1")})
}

// racingCommits has rivals advance one counter. Each step has one winner, whose
// other write lands with it, and the losers' do not.
func racingCommits(f *fixture) {
	const rivals, steps = 4, 15
	handles := []storage.Store{f.store, f.rival()}
	want, old := records{}, ""
	for step := range steps {
		var errs [rivals]error
		var wg sync.WaitGroup
		name := func(rival int) string { return fmt.Sprintf("won/%d-%d", step, rival) }
		for i := range rivals {
			wg.Go(func() { errs[i] = handles[i%2].Commit(f.Context(), replace("head", old, name(i), put(name(i), "1"))) })
		}
		wg.Wait()
		for i, err := range errs {
			if !errors.Is(err, storage.ErrConflict) {
				f.is("a racing commit", err, nil)
				old, want[name(i)] = name(i), []byte("1")
			}
		}
		f.require(len(want) == step+1, "step %d does not have one winner: %v", step, errs)
	}
	f.holds(f.store, "won/", want)
}
