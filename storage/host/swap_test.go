package host_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// An operation returns what it saw as text, which must be want unless it fails.
type operation struct {
	run  func(r rig, s *host.Store) (string, error)
	want string
}

func get(key string) func(rig, *host.Store) (string, error) {
	return func(r rig, s *host.Store) (string, error) {
		value, err := s.Get(r.Context(), key)
		if errors.Is(err, storage.ErrNotFound) {
			return "absent", nil
		}
		return string(value), err
	}
}

func scan(prefix string) func(rig, *host.Store) (string, error) {
	return func(r rig, s *host.Store) (string, error) {
		keys, err := r.keys(s, prefix)
		return fmt.Sprint(keys), err
	}
}

func commit(n int) func(rig, *host.Store) (string, error) {
	return func(r rig, s *host.Store) (string, error) {
		err := r.step(s, n)
		if errors.Is(err, storage.ErrConflict) {
			return "conflict", nil
		}
		return "done", err
	}
}

var operations = map[string]operation{
	"get":            {get("head"), "2"},
	"get absent":     {get("state/3"), "absent"},
	"scan":           {scan("state/"), "[state/0 state/1 state/2]"},
	"scan all":       {scan(""), "[head state/0 state/1 state/2 body/1 body/2]"},
	"scan empty":     {scan("index/"), "[]"},
	"commit":         {commit(3), "done"},
	"stale commit":   {commit(2), "conflict"},
	"initial commit": {commit(0), "conflict"},
}

// twoUsers returns a handle on a database with three steps in it. The user
// "other" has the same history, and so the same keys, values and versions.
func twoUsers(t *testing.T, options hoststore.Options) (rig, *host.Store) {
	options.PageItems = 2
	r := newRig(t, options)
	var s *host.Store
	for _, user := range []string{"other", ""} {
		r.SwitchUser(user)
		s = r.open()
		for n := range 3 {
			r.is(r.step(s, n), nil)
		}
	}
	return r, s
}

// Each operation meets every pattern of swaps over its first five calls. It
// gives the bound database's own answer or ErrSwitched, and a commit that
// gives ErrSwitched changes neither database.
func TestEveryPatternOfSwaps(t *testing.T) { onBothHosts(t, everyPatternOfSwaps) }

func everyPatternOfSwaps(t *testing.T, options hoststore.Options) {
	for name, op := range operations {
		t.Run(name, func(t *testing.T) {
			r, s := twoUsers(t, options)
			for pattern := range 1 << 5 {
				mine := r.find(everything)
				r.SwitchUser("other")
				theirs := r.find(everything)

				left, swapped := pattern, false
				r.Before(func(string) {
					r.SwitchUser([]string{"", "other"}[left&1])
					swapped = swapped || left&1 == 1
					left >>= 1
				})
				got, err := op.run(r, s)
				if err == nil && got != op.want || err != nil && (!swapped || !errors.Is(err, storage.ErrSwitched)) {
					t.Errorf("pattern %05b: got %s, %v; want %s", pattern, got, err, op.want)
				}
				r.SwitchUser("other")
				if !slices.Equal(r.find(everything), theirs) {
					t.Errorf("pattern %05b: the other database changed", pattern)
				}
				r.SwitchUser("")
				changed := !slices.Equal(r.find(everything), mine)
				if changed != (err == nil && got == "done") {
					t.Errorf("pattern %05b: got %s, %v, and changed = %v", pattern, got, err, changed)
				}
				if changed {
					r, s = twoUsers(t, options)
				}
			}
		})
	}
}

// An outage at any call of an operation is an error, and never an answer.
func TestEveryOutage(t *testing.T) { onBothHosts(t, everyOutage) }

func everyOutage(t *testing.T, options hoststore.Options) {
	for name, op := range operations {
		if name == "commit" && options.NoAtomicBatch {
			continue // It succeeds once it is logged: see TestACommitIsWholeOrAbsentAfterAnyCrash.
		}
		r, s := twoUsers(t, options) // Only the last run, which succeeds, can change a record.
		for nth, reached := 1, true; reached; nth++ {
			fatal := r.Calls() + nth
			r.Before(func(string) { r.SetAway(r.Calls() == fatal) })
			got, err := op.run(r, s)
			if reached = r.Calls() >= fatal; reached != (err != nil) || errors.Is(err, storage.ErrSwitched) {
				t.Errorf("%s, away for call %d: got %s, %v", name, nth, got, err)
			}
		}
	}
}

// Binding under swaps between a known database and a new one finds the id of
// one of them, and never gives the new one the other's.
func TestBindingUnderSwaps(t *testing.T) { onBothHosts(t, bindingUnderSwaps) }

func bindingUnderSwaps(t *testing.T, options hoststore.Options) {
	r, s := twoUsers(t, options)
	restore := r.Save()
	for pattern := range 1 << 5 {
		restore()
		bind := func() string {
			id, err := s.Bind(t.Context())
			r.is(err, nil)
			return id
		}
		known, left := bind(), pattern
		r.Before(func(string) {
			r.SwitchUser([]string{"", "new"}[left&1])
			left >>= 1
		})
		got := bind()
		r.Before(nil)
		r.SwitchUser("new")
		fresh := bind()
		r.SwitchUser("")
		if bind() != known || fresh == known || (got != known && got != fresh) {
			t.Errorf("pattern %05b: bound to %s, of %s and %s", pattern, got, known, fresh)
		}
	}
}
