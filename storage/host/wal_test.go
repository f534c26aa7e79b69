package host_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

var noTransactions = hoststore.Options{NoAtomicBatch: true, PageItems: 2}

// change replaces one record, deletes one and creates one.
var change = storage.Batch{
	Conditions: []storage.Condition{{Key: "head", Value: []byte("0")}},
	Writes:     []storage.Write{{Key: "body/0"}, {Key: "state/9", Value: []byte("new")}, {Key: "head", Value: []byte("1")}},
}

const (
	beforeChange = "head=0 state/0=state body/0=body"
	afterChange  = "head=1 state/0=state state/9=new"
)

// readyForChange returns a handle on a database that holds beforeChange.
func readyForChange(t *testing.T) (rig, *host.Store) {
	r := newRig(t, noTransactions)
	s := r.open()
	r.is(r.step(s, 0), nil)
	return r, s
}

// contents returns all records, as a new process finds them.
func (r rig) contents() string {
	r.Helper()
	var records []string
	r.is(r.open().Scan(r.Context(), "", func(key string, value []byte) error {
		records = append(records, key+"="+string(value))
		return nil
	}), nil)
	return strings.Join(records, " ")
}

// crashAfter runs f in a process that dies after n calls, and reports whether it did.
func (r rig) crashAfter(n int, f func()) (crashed bool) {
	last := r.Calls() + n
	r.Before(func(string) { r.SetAway(r.Calls() > last) })
	f()
	r.Before(nil)
	r.SetAway(false)
	return r.Calls() > last
}

// The commit crashes between each two calls, and so does the recovery after it.
func TestACommitIsWholeOrAbsentAfterAnyCrash(t *testing.T) {
	r, s := readyForChange(t)
	restore := r.Save()
	for first, crashed := 0, true; crashed; first++ {
		for second, again := 0, true; again; second++ {
			restore()
			var err error
			crashed = r.crashAfter(first, func() { err = s.Commit(t.Context(), change) })
			next := r.open()
			again = r.crashAfter(second, func() { _, _ = next.Get(t.Context(), "head") })
			want := afterChange
			if err != nil {
				want = beforeChange
			}
			if got := r.contents(); got != want {
				t.Fatalf("crashes after %d and %d calls: Commit = %v, and the store has %s", first, second, err, got)
			}
			if err != nil {
				r.is(r.open().Commit(t.Context(), change), nil)
			}
			if left := fmt.Sprint(r.find(everything)); strings.Contains(left, "Ym9keQ") { // "body" in base64
				t.Fatalf("crashes after %d and %d calls: the deleted value is left in %s", first, second, left)
			}
		}
	}
}

func TestMarkingSurvivesAnyCrash(t *testing.T) {
	for n, crashed := 0, true; crashed; n++ {
		r := newRig(t, noTransactions)
		s := r.open()
		crashed = r.crashAfter(n, func() { _, _ = s.Bind(t.Context()) })
		r.is(r.step(r.open(), 0), nil)
		if got := r.contents(); got != beforeChange {
			t.Errorf("a crash after %d calls: the store has %s", n, got)
		}
	}
}

// Each call of a commit in turn is held up until later commits have undone it.
func TestALateCallChangesNothing(t *testing.T) {
	for n, reached := 1, true; reached; n++ {
		synctest.Test(t, func(t *testing.T) {
			r, s := readyForChange(t)
			release, late := make(chan struct{}), r.Calls()+n
			r.Before(func(string) {
				if r.Calls() == late {
					<-release
				}
			})
			err := s.Commit(t.Context(), change)
			reached = r.Calls() >= late
			r.Before(nil)
			if err != nil {
				r.is(err, context.DeadlineExceeded)
				r.is(r.open().Commit(t.Context(), change), nil)
			}
			r.is(s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{
				{Key: "head", Value: []byte("0")}, {Key: "body/0", Value: []byte("body")}, {Key: "state/9"},
			}}), nil)
			close(release)
			synctest.Wait()
			if got := r.contents(); got != beforeChange {
				t.Errorf("call %d was late: the store has %s", n, got)
			}
		})
	}
}

// Another user's database is in place for each stretch of a commit's calls, and for
// a second one, by when it may hold a stray tombstone. It never gets a value.
func TestACommitUnderSwapsLeaksAndLosesNothing(t *testing.T) {
	const calls = 14
	r, s := readyForChange(t)
	restore := r.Save()
	for _, length := range []int{1, 2, 100} {
		for first := range calls {
			for second := first; second < calls; second++ {
				restore()
				n := 0
				r.Before(func(string) {
					r.SwitchUser("")
					if n == first || second <= n && n < second+length {
						r.SwitchUser("other")
					}
					n++
				})
				want, err := afterChange, s.Commit(t.Context(), change)
				if err != nil {
					r.is(err, storage.ErrSwitched)
					want = beforeChange
				}
				r.Before(nil)
				r.SwitchUser("other")
				for _, d := range r.find(everything) {
					if d.Version != 1 || !strings.Contains(d.Body, `"absent"`) {
						t.Fatalf("swaps at %d and %d: the other database has %v", first, second, d)
					}
				}
				_, err = s.Get(t.Context(), "state/9")
				r.is(err, storage.ErrSwitched)
				r.SwitchUser("")
				if got := r.contents(); got != want {
					t.Fatalf("swaps at %d and %d: the store has %s, want %s", first, second, got, want)
				}
			}
		}
	}
}

func TestRecordsOutlastAChangeOfDriver(t *testing.T) {
	r := newRig(t, hoststore.Options{})
	r.is(r.step(r.open(), 0), nil)
	r.SetNoAtomicBatch(true)
	s := r.open()
	_, err := s.Bind(t.Context())
	r.is(err, nil)
	r.Before(func(string) { // The process dies with the commit still in the log.
		r.SetAway(slices.ContainsFunc(r.find(everything), func(d hoststore.Document) bool { return strings.Contains(d.Body, "teq_writes") }))
	})
	r.is(s.Commit(t.Context(), change), nil)
	r.Before(nil)
	r.SetAway(false)
	r.SetNoAtomicBatch(false)
	if got := r.contents(); got != afterChange {
		t.Errorf("the store has %s", got)
	}
}

func TestDamageToTheLog(t *testing.T) {
	r, s := readyForChange(t)
	id, err := s.Bind(t.Context())
	r.is(err, nil)
	anchor := "teq1/" + id + "/~"

	r.Put("teq.redriven", anchor, `{"teq_writes":[{"key":"removed","version":7,"value":"AQ=="}]}`)
	if value, err := s.Get(t.Context(), "removed"); err != nil || string(value) != "\x01" {
		t.Errorf("a logged write to a document that is gone: Get = %q, %v", value, err)
	}
	r.Put("teq.redriven", anchor, `{"teq_writes":7}`)
	if _, err := s.Get(t.Context(), "head"); err == nil || errors.Is(err, storage.ErrSwitched) || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("Get = %v", err)
	}
}

func TestSteadyCostWithoutTransactions(t *testing.T) {
	r, s := readyForChange(t)
	for n := 1; n < 5; n++ {
		r.is(r.step(s, n), nil)
	}
	var calls []string
	r.Before(func(member string) { calls = append(calls, member) })
	r.is(r.step(s, 5), nil) // four writes, of which one changes nothing
	if got := strings.Join(calls, " "); got != "Get Get Get Get Get Put Put Put Put Put" {
		t.Errorf("a commit made the calls %s", got)
	}
}
