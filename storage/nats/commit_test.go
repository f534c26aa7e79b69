package nats

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// What marks a commit on its way to the server, and its acknowledgement.
const (
	commitMark = headerLastOfAll
	ackMark    = `"stream":"` + product + `"`
	readMark   = "STREAM.MSG.GET"
)

// once calls then, and applies action, at the first bytes that contain mark.
func once(mark string, action testserver.Action, then func()) testserver.Filter {
	met := false
	return func(_ bool, data []byte) testserver.Action {
		if met || !bytes.Contains(data, []byte(mark)) {
			return testserver.Pass
		}
		met = true
		then()
		return action
	}
}

// proxied returns a handle behind a proxy, and a rival that is not.
// The handle sends a commit again after resendAfter.
func proxied(t *testing.T, resendAfter time.Duration) (proxy *testserver.Proxy, s, rival *Store) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{})
	proxy = testserver.NewProxy(t, cluster.Address())
	client, _ := mustConnect(t, strings.Replace(cluster.URL(""), cluster.Address(), proxy.Address, 1))
	client.resendAfter = resendAfter
	s, rival = value(client.Namespace("default")), open.Must(t, cluster.URL(""))
	is(t, "Commit", s.Commit(t.Context(), step(0)), nil)
	return proxy, s, rival
}

func TestUnansweredCommitIsResolved(t *testing.T) {
	t.Parallel()
	for name, loss := range map[string]struct {
		mark   string
		action testserver.Action
	}{
		"the commit is lost":                     {commitMark, testserver.Swallow},
		"the commit is lost with the connection": {commitMark, testserver.Cut},
		"its answer is lost":                     {ackMark, testserver.Swallow},
		"its answer is lost with the connection": {ackMark, testserver.Cut},
	} {
		t.Run(name, func(t *testing.T) {
			proxy, s, rival := proxied(t, replyTimeout)
			var lost atomic.Bool
			proxy.Set(once(loss.mark, loss.action, func() { lost.Store(true) }))
			is(t, "Commit", s.Commit(t.Context(), step(1)), nil)
			if !lost.Load() {
				t.Fatal("the proxy lost nothing")
			}
			remotetest.Has(t, rival, "step/1", "1")
			is(t, "the next commit", s.Commit(t.Context(), step(2)), nil)
		})
	}
}

// A commit that was applied must not be called a conflict, nor be applied again,
// whatever a rival does before its sender can look.
func TestUnansweredCommitThatIsOvertaken(t *testing.T) {
	t.Parallel()
	request := []storage.Write{{Key: "inbox/1", Value: []byte("1")}}
	consume := storage.Batch{Writes: []storage.Write{{Key: "inbox/1"}}}
	for name, test := range map[string]struct {
		ours, theirs storage.Batch
		key, want    string
	}{
		"the head moves on":          {step(1), step(2), "head", "2"},
		"the head is put back":       {step(1), storage.Batch{Writes: step(0).Writes}, "head", "0"},
		"a new key is deleted":       {storage.Batch{Conditions: []storage.Condition{{Key: "inbox/1"}}, Writes: request}, consume, "inbox/1", ""},
		"a plain write is taken out": {storage.Batch{Writes: request}, consume, "inbox/1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			proxy, s, rival := proxied(t, time.Hour)
			proxy.Set(once(ackMark, testserver.Cut, func() {
				if err := rival.Commit(t.Context(), test.theirs); err != nil {
					t.Error(err)
				}
			}))
			is(t, "Commit", s.Commit(t.Context(), test.ours), errUnknown)
			if got, _ := rival.Get(t.Context(), test.key); string(got) != test.want {
				t.Errorf("%s = %q, want %q", test.key, got, test.want)
			}
		})
	}
}

func countReads(proxy *testserver.Proxy) *atomic.Int64 {
	var reads atomic.Int64
	proxy.Set(func(_ bool, data []byte) testserver.Action {
		reads.Add(int64(bytes.Count(data, []byte(readMark))))
		return testserver.Pass
	})
	return &reads
}

func TestOwnerCommitsWithoutReading(t *testing.T) {
	proxy, s, _ := proxied(t, time.Hour)
	reads := countReads(proxy)
	for n := 1; n < 5; n++ {
		is(t, "Commit", s.Commit(t.Context(), step(n)), nil)
	}
	if n := reads.Load(); n != 0 {
		t.Errorf("4 commits made %d reads, want none", n)
	}
}

func TestScanPassesTombstonesOnce(t *testing.T) {
	proxy, s, rival := proxied(t, time.Hour)
	var deletes []storage.Write
	for i := range 50 {
		deletes = append(deletes, storage.Write{Key: "inbox/" + strconv.Itoa(i)})
	}
	is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: deletes}), nil)
	remotetest.Eventually(t, func() error { // The commit's tombstones are replaced by ones that expire.
		if last := lastSequence(t, connectRaw(t, proxy.Address)); last < 100 {
			return fmt.Errorf("the stream has had %d messages", last)
		}
		return nil
	})
	var seen []string
	visit := func(key string, _ []byte) error { seen = append(seen, key); return nil }
	is(t, "Scan", s.Scan(t.Context(), "inbox/", visit), nil)

	is(t, "Commit", rival.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "inbox/7", Value: []byte("1")}}}), nil)
	reads := countReads(proxy)
	is(t, "Scan", s.Scan(t.Context(), "inbox/", visit), nil)
	if n := reads.Load(); len(seen) != 1 || n > 3 {
		t.Errorf("the second scan made %d reads and found %q, want 3 and inbox/7", n, seen)
	}
}

// A key that is written again before its tombstone is replaced must not hold the others back.
func TestTombstonesOfSeveralCommitsExpireTogether(t *testing.T) {
	t.Parallel()
	client, js := mustConnect(t, testserver.NATS(t, testserver.Options{}).URL(""))
	s := value(client.Namespace("a"))
	write(t, s, storage.Write{Key: "gone/1"}, storage.Write{Key: "back"})
	write(t, s, storage.Write{Key: "gone/2"}, put("back", "1"))
	awaitNoMessage(t, js, recordRoot(product)+"a.gone.*")
	holds(t, s, map[string]string{"back": "1"})
}
