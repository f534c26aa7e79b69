package remote

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

// A local is a [Driver] with no server.
type local struct {
	storage.Store
	ring func(sender string)
}

func (l local) Notify(_ context.Context, sender string) error {
	l.ring(sender)
	return nil
}

func (l local) Scan(prefix string) Pager {
	return func(ctx context.Context) (records []storage.Write, more bool, err error) {
		err = l.Store.Scan(ctx, prefix, func(key string, value []byte) error {
			records = append(records, storage.Write{Key: key, Value: value})
			return nil
		})
		return records, false, err
	}
}

func (l local) Snapshot(fence string) (Pager, func()) {
	return func(ctx context.Context) (records []storage.Write, more bool, err error) {
		err = l.Store.(storage.Snapshotter).Snapshot(ctx, fence, func(key string, value []byte) error {
			records = append(records, storage.Write{Key: key, Value: value})
			return nil
		})
		return records, false, err
	}, func() {}
}

func TestConformance(t *testing.T) {
	storagetest.Run(t, storagetest.Backend{New: func(t *testing.T) storagetest.Opener {
		client := NewClient("local", memory.New().Limits(), CallTimeout)
		t.Cleanup(client.Close)
		stores := map[string]storage.Store{}
		return func(name string) (storage.Store, error) {
			if stores[name] == nil {
				stores[name] = memory.New()
			}
			return client.Open(name, local{stores[name], func(sender string) { client.Wake(name, sender) }}, nil)
		}
	}})
}

type conn struct{ closed bool }

func (c *conn) Close() error {
	c.closed = true
	return nil
}

func TestAStoreAloneOwnsItsConnection(t *testing.T) {
	var c *conn
	openAlone := func(url string, connectErr, openErr error) (*func() error, error) {
		c = new(conn)
		return OpenAlone(t.Context(), "local", url, true, func(_ context.Context, url string, readOnly bool) (*conn, error) {
			if url != "local://host" || !readOnly {
				t.Errorf("connected to %s; read-only: %t", url, readOnly)
			}
			return c, connectErr
		}, func(_ *conn, namespace string, release func() error) (*func() error, error) {
			if namespace != "a" {
				t.Errorf("opened %s", namespace)
			}
			return &release, openErr
		})
	}
	const url = "local://host?namespace=a"
	if release, err := openAlone(url, nil, nil); err != nil || c.closed || (*release)() != nil || !c.closed {
		t.Errorf("got %v; the connection must be open until it is released", err)
	}
	if _, err := openAlone(url, nil, errDown); !errors.Is(err, errDown) || !c.closed {
		t.Errorf("with no store: %v; closed: %t", err, c.closed)
	}
	if _, err := openAlone(url, errDown, nil); !errors.Is(err, errDown) || c.closed {
		t.Errorf("with no connection: %v; closed: %t", err, c.closed)
	}
	if _, err := openAlone(url+"/b", nil, nil); err == nil || !strings.HasPrefix(err.Error(), "local: ") {
		t.Errorf("with a wrong namespace: %v", err)
	}
}

// A down is a [Driver] that keeps trying a server which is not there.
type down struct{ Driver }

var errDown = errors.New("down")

func (down) Get(ctx context.Context, _ string) ([]byte, error) {
	var backoff Backoff
	for {
		if !backoff.Wait(ctx) {
			return nil, errDown
		}
	}
}

func TestCallSaysWhyItEnded(t *testing.T) {
	for name, test := range map[string]struct {
		end   func(*Client, *Handle, context.CancelFunc)
		after time.Duration
		want  string
	}{
		"time runs out":     {func(*Client, *Handle, context.CancelFunc) {}, CallTimeout, "gave up after 10s"},
		"the caller leaves": {func(_ *Client, _ *Handle, cancel context.CancelFunc) { cancel() }, time.Second, "context canceled"},
		"the handle closes": {func(_ *Client, h *Handle, _ context.CancelFunc) { h.Close() }, time.Second, "the store is closed"},
		"the client closes": {func(c *Client, _ *Handle, _ context.CancelFunc) { c.Close() }, time.Second, "the store is closed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := NewClient("local", storage.Limits{}, CallTimeout)
			h, err := client.Open("a", down{}, nil)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			time.AfterFunc(time.Second, func() { test.end(client, h, cancel) })
			start := time.Now()
			_, err = h.Get(ctx, "a")
			if took := time.Since(start); took != test.after || !errors.Is(err, errDown) || err.Error() != "local: get: "+test.want+": down" {
				t.Errorf("%s: %v after %v", name, err, took)
			}
		})
	}
}

func TestCloseWaitsForGoroutinesAndSurvivesTheirPanics(t *testing.T) {
	client, ended := NewClient("local", storage.Limits{}, CallTimeout), false
	client.Go(func(ctx context.Context) {
		<-ctx.Done()
		ended = true
		panic("upkeep")
	})
	client.Close()
	client.Go(func(context.Context) { ended = false })
	client.Close()
	if _, err := client.Open("a", down{}, nil); !ended || !errors.Is(err, storage.ErrClosed) {
		t.Errorf("ended = %v, and Open gave %v", ended, err)
	}
}

func TestBackgroundWorkRunsAgainAfterAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, runs := NewClient("local", storage.Limits{}, CallTimeout), 0
		client.Go(func(context.Context) {
			if runs++; runs < 3 {
				panic("upkeep")
			}
		})
		time.Sleep(time.Minute)
		if client.Close(); runs != 3 {
			t.Errorf("ran %d times; want 3", runs)
		}
	})
}

func TestAnAbandonedCallsResultIsDiscarded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release, discarded := make(chan struct{}), make(chan string)
	_, err := Abandonable(ctx, func() (string, error) {
		cancel()
		<-release
		return "connection", nil
	}, func(result string) { discarded <- result })
	close(release)
	if result := <-discarded; !errors.Is(err, context.Canceled) || result != "connection" {
		t.Errorf("got %v, and discarded %q", err, result)
	}
	if _, err := Abandonable(t.Context(), func() (int, error) { panic("driver") }, nil); err == nil {
		t.Error("a panic gave no error")
	}
}

func TestNoticeSkipsItsSenderAndOtherNamespaces(t *testing.T) {
	client := NewClient("local", storage.Limits{}, CallTimeout)
	var handles []*Handle
	for _, name := range []string{"a", "a", "b"} {
		h, err := client.Open(name, down{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		handles = append(handles, h)
	}
	client.Wake("a", handles[0].id)
	for i, want := range []int{0, 1, 0} {
		if got := len(handles[i].Notices()); got != want {
			t.Errorf("handle %d has %d notices, want %d", i, got, want)
		}
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string][]string{
		"nats://a":                             {"", "a", "", ""},
		"NATS://t%2F@a:1,[::1]:2/p?x=%31":      {"t%2F", "a:1,[::1]:2", "p", "1"},
		"nats://u:p@a:1,nats://u:p@b:2?x=1":    {"u:p", "a:1,b:2", "", "1"},
		"nats://u:p,%40@a,nats://u:p,%40@b_.c": {"u:p,%40", "a,b_.c", "", ""},
	} {
		a, err := ParseAddress(text, "nats")
		if got := []string{a.User().String(), a.Servers(), a.Path, a.Options.Get("x")}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("ParseAddress(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                          "must start with nats://",
		"nats:a":                    "must start with nats://",
		"nats://u:p@a,nats://v:q@b": "percent-encode",
		"nats://u:p:q@a":            "percent-encode",
		"nats://a,":                 "one or more servers",
		"nats://a?x=%":              "options are malformed",
	} {
		if _, err := ParseAddress(text, "nats"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseAddress(%q): %v, want %q", text, err, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("nats://u:p@a:1,b/p?x=1")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text, "nats")
		if err != nil {
			return
		}
		again, err := ParseAddress("nats://"+a.Credentials+a.Servers()+"/"+a.Path+"?"+a.Query, "nats")
		if err != nil || again.Credentials != a.Credentials || again.Servers() != a.Servers() {
			t.Errorf("%+v became %+v, %v", a, again, err)
		}
	})
}

func TestOnlyALongerCallTimeoutChangesTheOtherLimits(t *testing.T) {
	for call, want := range map[time.Duration]time.Duration{time.Second: 3 * time.Second, CallTimeout: 3 * time.Second, time.Minute: 18 * time.Second} {
		if got := Scale(DialTimeout, call); got != want {
			t.Errorf("with %v for a call, connecting has %v; want %v", call, got, want)
		}
	}
}
