package service_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/service"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// These tests run the service in process, where the clock can be faked and leaks
// seen. Those of package module go through the library.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*service.Service
	t      testing.TB
	broker *bustest.Broker
	host   *bus.Peer
	log    *lockedText
}

type lockedText struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, broker: bustest.NewBroker(), log: &lockedText{}}
	t.Cleanup(r.broker.Close)
	var err error
	r.host, err = r.broker.Connect(t.Context())
	check(t, err)
	return r
}

func (r *rig) start(blob string) (stop func(), err error) {
	peer, err := r.broker.Connect(r.t.Context())
	check(r.t, err)
	check(r.t, peer.RequestName(r.t.Context(), service.Name))
	log := slog.New(slog.NewTextHandler(r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	r.Service, err = service.New([]byte(blob), func(string) string { return "" }, log)
	check(r.t, err)
	return func() {
		check(r.t, peer.Shutdown(r.t.Context()))
		check(r.t, r.Stop(r.t.Context()))
	}, r.Start(r.t.Context(), peer)
}

func (r *rig) mustStart(blob string) (stop func()) {
	stop, err := r.start(blob)
	check(r.t, err)
	return stop
}

func (r *rig) call(member, argument string) (json.RawMessage, error) {
	return r.host.Call(r.t.Context(), bus.Object{Destination: service.Name, Path: service.Path, Interface: service.Name}, member, json.RawMessage(argument))
}

func (r *rig) ingest(id string) {
	reply, err := r.call("Ingest", `{"events":[{"event_id":"`+id+`","source":"web:chat","conversation_key":"`+id+`",
		"sender":{"id":"u"},"kind":"message","is_direct":true,"text":"/a secret","received_at_ms":9000000000000}]}`)
	if err != nil || !strings.Contains(string(reply), `"results":[{`) {
		r.t.Errorf("Ingest: %s, %v", reply, err)
	}
}

type delivery struct {
	attempt uint32
	at      time.Time
}

func (r *rig) serve(answer func(context.Context) (any, error)) <-chan delivery {
	deliveries := make(chan delivery, 100)
	r.host.Export(service.HostPath, service.HostName, bus.Methods{"Deliver": func(ctx context.Context, call *bus.Call) (any, error) {
		var arg struct{ Turn event.Turn }
		check(r.t, call.Decode(&arg))
		deliveries <- delivery{arg.Turn.Attempt, time.Now()}
		return answer(ctx)
	}})
	check(r.t, r.host.RequestName(r.t.Context(), service.HostName))
	return deliveries
}

func accept(context.Context) (any, error) { return event.Answer{Status: event.StatusAccepted}, nil }

func TestAnAbsentHostCostsNoAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		defer r.mustStart(`{"storage":"memory:"}`)()
		r.ingest("1")
		time.Sleep(10 * time.Minute)
		arrived := time.Now()
		if d := <-r.serve(accept); d.attempt != 1 || d.at.Sub(arrived) > 5*time.Second {
			t.Errorf("attempt %d came after %v", d.attempt, d.at.Sub(arrived))
		}
	})
}

func TestEveryOtherFailureCostsOne(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(context.Context) (any, error)
		gap    time.Duration
	}{
		"silence":     {func(ctx context.Context) (any, error) { <-ctx.Done(); return nil, ctx.Err() }, 31 * time.Second},
		"a bad reply": {func(context.Context) (any, error) { return map[string]string{"status": "maybe"}, nil }, time.Second},
		"an error":    {func(context.Context) (any, error) { return nil, bus.Errorf(bus.NameHasNoOwner, "/a secret") }, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				deliveries := r.serve(c.answer)
				stop := r.mustStart(`{"storage":"memory:"}`)
				r.ingest("1")
				if first, second := <-deliveries, <-deliveries; second.attempt != 2 || second.at.Sub(first.at) != c.gap {
					t.Errorf("attempt %d came after %v; want 2 after %v", second.attempt, second.at.Sub(first.at), c.gap)
				}
				if stop(); strings.Contains(r.log.text.String(), "secret") {
					t.Errorf("logged %s", &r.log.text)
				}
			})
		})
	}
}

func TestSilentStorageDelaysNeitherStartNorStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		store, release := hoststore.New(hoststore.Options{}), make(chan struct{})
		defer close(release)
		store.Before(func(string) { <-release })
		_, err := store.Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		start := time.Now()
		stop := r.mustStart(`{}`)
		if _, err := r.call("Stats", "{}"); !errors.Is(err, bus.Failed) || !strings.Contains(err.Error(), "storage: ") {
			t.Errorf("Stats: %v", err)
		}
		if stop(); time.Since(start) != 4*time.Second {
			t.Errorf("took %v; want only the call's 4 s", time.Since(start))
		}
	})
}

func TestAStoreThatIsSlowToOpenOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, store := newRig(t), hoststore.New(hoststore.Options{})
		store.Before(func(member string) {
			if member == "Capabilities" {
				time.Sleep(6 * time.Second)
			}
		})
		_, err := store.Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		defer r.mustStart(`{}`)()
		if _, err := r.call("Stats", "{}"); err == nil || !strings.Contains(err.Error(), "storage: not open after 4s") {
			t.Errorf("Stats: %v", err)
		}
		r.ingest("1")
	})
}

func TestAnotherStoreCanBeChosenWhileOneIsOpening(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, store, release := newRig(t), hoststore.New(hoststore.Options{}), make(chan struct{})
		store.Before(func(string) { <-release })
		_, err := store.Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		defer r.mustStart(`{}`)()
		synctest.Wait()
		check(t, r.Reinitialize(t.Context(), []byte(`{"storage":"memory:"}`)))
		r.ingest("1")
		close(release)
		synctest.Wait()
		if reply, err := r.call("Stats", "{}"); !strings.Contains(string(reply), `"accepted":1,`) {
			t.Errorf("got %s, %v; want the chosen store's 1 accepted", reply, err)
		}
	})
}

func TestStoredWorkMovesUnaskedOnceStorageIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, store := newRig(t), hoststore.New(hoststore.Options{})
		_, err := store.Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		stop := r.mustStart(`{}`)
		r.ingest("1")
		stop()
		synctest.Wait()

		store.SetAway(true)
		deliveries := r.serve(accept)
		defer r.mustStart(`{"timer":{"enabled":false}}`)()
		time.Sleep(time.Hour)
		check(t, r.Reinitialize(t.Context(), []byte(`{}`)))
		store.SetAway(false)
		back := time.Now()
		if d := <-deliveries; d.at.Sub(back) > 5*time.Second {
			t.Errorf("the turn came %v after the storage", d.at.Sub(back))
		}
		if n := strings.Count(r.log.text.String(), "storage is unavailable"); n != 1 {
			t.Errorf("warned %d times", n)
		}
	})
}

func TestCallsSurviveReinitializing(t *testing.T) {
	for _, storage := range []string{`"memory:"`, strconv.Quote("file:" + t.TempDir()), strconv.Quote("sqlite:" + filepath.Join(t.TempDir(), "s.db")), "null"} {
		r := newRig(t)
		_, err := hoststore.New(hoststore.Options{}).Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		blob := func(round int) string {
			return `{"storage":` + storage + `,"timer":{"enabled":false,"min_interval_ms":` + strconv.Itoa(1+round) + `}}`
		}
		stop := r.mustStart(blob(0))
		var callers sync.WaitGroup
		for round := range 10 {
			for caller := range 5 {
				callers.Go(func() { r.ingest(strconv.Itoa(round*5 + caller)) })
			}
			check(t, r.Reinitialize(t.Context(), []byte(blob(round+1))))
		}
		callers.Wait()
		if reply, err := r.call("Stats", "{}"); !strings.Contains(string(reply), `"accepted":50,`) {
			t.Errorf("%s: got %s, %v; want 50 accepted", storage, reply, err)
		}
		stop()
	}
}

func TestAnOutageAtAnyPointOfReinitializingIsSurvived(t *testing.T) {
	for spared := range int32(8) {
		r, store := newRig(t), hoststore.New(hoststore.Options{})
		_, err := store.Attach(t.Context(), r.broker, service.Name)
		check(t, err)
		stop := r.mustStart(`{"timer":{"enabled":false}}`)
		r.ingest("1")
		var calls atomic.Int32
		store.Before(func(string) { store.SetAway(calls.Add(1) > spared) })
		err = r.Reinitialize(t.Context(), []byte(`{"timer":{"enabled":false,"min_interval_ms":1}}`))
		if spared == 0 && err == nil {
			t.Error("reinitialized on a store that is away")
		}
		store.Before(func(string) { store.SetAway(false) })
		r.ingest("2")
		if reply, err := r.call("Stats", "{}"); !strings.Contains(string(reply), `"accepted":2,`) {
			t.Errorf("after %d calls: got %s, %v; want 2 accepted", spared, reply, err)
		}
		stop()
	}
}

// TestMain finds any goroutine that these leave.
func TestAHundredLives(t *testing.T) {
	r := newRig(t)
	deliveries := r.serve(accept)
	for round := range 100 {
		stop := r.mustStart(`{"storage":"memory:"}`)
		check(t, r.Reinitialize(t.Context(), []byte(`{"storage":"memory:?namespace=other"}`)))
		r.ingest(strconv.Itoa(round))
		<-deliveries
		stop()
	}
}
