package nats

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// holds checks all of a store's records, with a scan.
func holds(t *testing.T, s *Store, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	is(t, "Scan", s.Scan(t.Context(), "", func(key string, value []byte) error {
		got[key] += string(value) // so that a second visit shows
		return nil
	}), nil)
	if !maps.Equal(got, want) {
		t.Fatalf("the store has %v, want %v", got, want)
	}
}

func write(t *testing.T, s *Store, writes ...storage.Write) {
	t.Helper()
	is(t, "Commit", s.Commit(t.Context(), storage.Batch{Writes: writes}), nil)
}

func put(key, value string) storage.Write { return storage.Write{Key: key, Value: []byte(value)} }

// awaitNoMessage waits until a subject's tombstone has expired.
func awaitNoMessage(t *testing.T, js jetstream.JetStream, subject string) {
	t.Helper()
	stream := value(js.Stream(t.Context(), product))
	remotetest.Eventually(t, func() error {
		if info := value(stream.Info(t.Context(), jetstream.WithSubjectFilter(subject))); len(info.State.Subjects) > 0 {
			return fmt.Errorf("%s still has a message", subject)
		}
		return nil
	})
}

// A rawClient writes to the stream without the backend.
type rawClient struct {
	*testing.T
	jetstream.JetStream
}

func connectRaw(t *testing.T, address string) rawClient {
	conn := value(nats.Connect(address))
	t.Cleanup(conn.Close)
	return rawClient{t, value(jetstream.New(conn))}
}

func (c rawClient) publish(subject, data string, options ...jetstream.PublishOpt) {
	c.Helper()
	_, err := c.Publish(c.Context(), subject, []byte(data), options...)
	is(c.T, "Publish", err, nil)
}

// firstRelease makes the stream that the first release made, and writes to it as that did.
func firstRelease(t *testing.T, address string, replicas int) (c rawClient, records map[string]string) {
	c = connectRaw(t, address)
	remotetest.Eventually(t, func() error {
		_, err := c.CreateStream(t.Context(), jetstream.StreamConfig{
			Name: product, Subjects: []string{oldRecordRoot(product) + ">"}, Storage: jetstream.FileStorage, Replicas: replicas,
			MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, AllowAtomicPublish: true, AllowMsgTTL: true,
		})
		return err
	})
	root, records := oldRecordRoot(product)+"default.", map[string]string{}
	c.publish(oldRecordRoot(product)+"other.head", "other")
	c.publish(root+"silence", "removed")
	for i := range 30 {
		c.publish(root+"body."+strconv.Itoa(i%20), strconv.Itoa(i))
		records["body/"+strconv.Itoa(i%20)] = strconv.Itoa(i)
	}
	c.publish(root+"silence", "", jetstream.WithMsgTTL(tombstoneLife))
	return c, records
}

func TestDeletionsSurviveAKill(t *testing.T) {
	t.Parallel()
	server := testserver.NATSProcess(t)
	client, js := mustConnect(t, server.URL(""))
	s := value(client.Namespace("default"))
	write(t, s, put("first", "1"), put("silence", "on"), put("replaced", "old"), put("alone", "1"))
	write(t, s, storage.Write{Key: "silence"}, put("replaced", "new"))
	write(t, s, storage.Write{Key: "alone"})
	awaitNoMessage(t, js, recordRoot(product)+"default.silence")
	awaitNoMessage(t, js, recordRoot(product)+"default.alone")
	write(t, s, put("last", "1"))

	server.KillAndRestart(t)
	holds(t, open.Must(t, server.URL("")), map[string]string{"first": "1", "replaced": "new", "last": "1"})
}

// A server that is killed between storing a message and its rollup keeps both messages.
func TestAMissedRollupIsHarmless(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{})
	s, c, root := open.Must(t, cluster.URL("")), connectRaw(t, cluster.Address()), recordRoot(product)+"default."
	write(t, s, put("deleted", "old"), put("replaced", "old"))
	c.publish(root+"deleted", "")
	c.publish(root+"replaced", "new")
	want, before := map[string]string{"replaced": "new"}, lastSequence(t, c)

	reader := openReadOnly.Must(t, cluster.URL(""))
	holds(t, reader, want)
	is(t, "Commit", reader.Commit(t.Context(), step(0)), storage.ErrReadOnly)
	remotetest.Has(t, reader, "replaced", "new")
	if lastSequence(t, c) != before {
		t.Error("a read-only handle wrote")
	}

	holds(t, s, want)
	awaitNoMessage(t, c, root+"deleted")
	holds(t, open.Must(t, cluster.URL("")), want)
}

func TestAnUpgradedStreamSurvivesAKill(t *testing.T) {
	t.Parallel()
	server := testserver.NATSProcess(t)
	old, records := firstRelease(t, server.Address, 1)
	awaitNoMessage(t, old, oldRecordRoot(product)+"default.silence")

	reader := openReadOnly.Must(t, server.URL(""))
	holds(t, reader, records)
	is(t, "Notify", reader.Notify(t.Context()), errNotUpgraded)
	old.publish(oldRecordRoot(product)+"other.head", "still running")

	holds(t, open.Must(t, server.URL("")), records)
	if _, err := old.Publish(t.Context(), oldRecordRoot(product)+"default.late", []byte("1"), jetstream.WithRetryAttempts(0)); err == nil {
		t.Error("the first release can still commit")
	}
	server.KillAndRestart(t)
	holds(t, open.Must(t, server.URL("")), records)
	holds(t, open.Must(t, server.URL("other")), map[string]string{"head": "still running"})
}

// Each attempt is cut off one request later than the one before.
func TestAnInterruptedUpgradeGoesOn(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{})
	_, records := firstRelease(t, cluster.Address(), 1)
	proxy := testserver.NewProxy(t, cluster.Address())
	for allowed := 1; ; allowed++ {
		ctx, cancel := context.WithCancel(t.Context())
		left := allowed
		proxy.Set(func(fromServer bool, _ []byte) testserver.Action {
			if !fromServer {
				left--
			}
			if left < 0 {
				cancel()
			}
			return testserver.Pass
		})
		s, err := openUnchecked(ctx, "nats://"+proxy.Address)
		cancel()
		if err == nil {
			defer s.Close()
			holds(t, s, records)
			if allowed > 2*len(records) {
				t.Errorf("the last attempt made %d requests, so it began again", allowed)
			}
			return
		}
		if reader, err := OpenReadOnly(t.Context(), cluster.URL("")); err == nil {
			holds(t, reader, records)
			is(t, "Close", reader.Close(), nil)
		} else {
			is(t, "OpenReadOnly", err, errNotUpgraded)
		}
	}
}

// Each process deletes a record as soon as it has opened the store, and no slower one
// brings that back.
func TestRivalsUpgradeACluster(t *testing.T) {
	t.Parallel()
	cluster := testserver.NATS(t, testserver.Options{Nodes: 3})
	_, records := firstRelease(t, cluster.Address(), 3)
	var rivals sync.WaitGroup
	for i := range 3 {
		key := "body/" + strconv.Itoa(i)
		delete(records, key)
		rivals.Go(func() {
			s, err := Open(t.Context(), cluster.URL(""))
			if err == nil {
				defer s.Close()
				err = s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key}}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	holds(t, open.Must(t, cluster.URL("")), records)
}
