package inbox

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// twoBatches is a body that needs a draft.
const twoBatches = partsPerBatch*partBytes + 1

// A world is an owner's handle and a client on another, on a fake clock. Every
// test ends by checking that the store is empty again.
type world struct {
	*testing.T
	owner, remote *memory.Store
	client        *Client
}

func inWorld(t *testing.T, test func(w world)) {
	synctest.Test(t, func(t *testing.T) {
		w := world{T: t, owner: memory.New()}
		w.remote = w.owner.Reopen()
		w.client = NewClient(w.remote, "client")
		w.onNotice(w.remote, w.client.Wake)
		test(w)
		synctest.Wait()
		if left := w.keys(""); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func (w world) onNotice(store storage.Notifier, f func()) {
	go func() {
		for {
			select {
			case <-store.Notices():
				f()
			case <-w.Context().Done():
				return
			}
		}
	}()
}

func (w world) keys(prefix string) (keys []string) {
	w.is(w.owner.Scan(w.Context(), prefix, func(key string, _ []byte) error {
		keys = append(keys, key)
		return nil
	}), nil)
	return keys
}

func (w world) set(key string, value []byte) {
	w.is(w.owner.Commit(w.Context(), storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}}), nil)
}

func (w world) is(got, want error) {
	w.Helper()
	if !errors.Is(got, want) {
		w.Errorf("got error %v, want %v", got, want)
	}
}

// start begins a call and returns once it waits. The result checks that it ends
// with the given error, or else with an echo.
func (w world) start(ctx context.Context, c *Client, request []byte) (ends func(want error)) {
	done := make(chan error)
	go func() {
		reply, err := c.Call(ctx, request)
		if err == nil && !bytes.Equal(reply, request) {
			err = errors.New("the reply is not an echo")
		}
		done <- err
	}()
	synctest.Wait()
	return func(want error) { w.Helper(); w.is(<-done, want) }
}

func (w world) sweep() { w.Helper(); w.is(Serve(w.Context(), w.owner, echo), nil) }

func echo(_ context.Context, request []byte) ([]byte, error) { return request, nil }

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// failing lets some commits through, and then fails every one, as a process that died.
type failing struct {
	*memory.Store
	commits int
}

var errAway = errors.New("away")

func (f *failing) Commit(ctx context.Context, batch storage.Batch) error {
	f.commits--
	if f.commits < 0 {
		return errAway
	}
	return f.Store.Commit(ctx, batch)
}

func TestSizes(t *testing.T) {
	inWorld(t, func(w world) {
		w.onNotice(w.owner, w.sweep)
		start, source := time.Now(), make([]byte, MaxBytes+1)
		copy(source, noise(twoBatches))
		for _, size := range []int{0, 1, inlineBytes, inlineBytes + 1, partBytes, twoBatches - 1, twoBatches, MaxBytes} {
			w.start(w.Context(), w.client, source[:size])(nil)
		}
		w.start(w.Context(), w.client, source)(ErrTooLarge)
		if waited := time.Since(start); waited != 0 {
			w.Errorf("calls waited %v for a timer", waited)
		}
	})
}

func TestReplyTooLarge(t *testing.T) {
	inWorld(t, func(w world) {
		ends := w.start(w.Context(), w.client, nil)
		w.is(Serve(w.Context(), w.owner, func(context.Context, []byte) ([]byte, error) { return make([]byte, MaxBytes+1), nil }), nil)
		ends(ErrTooLarge)
	})
}

func TestConcurrentCallsAreHandledInOrder(t *testing.T) {
	inWorld(t, func(w world) {
		var want, got []string
		for i := range 40 {
			want = append(want, strconv.Itoa(i))
			defer w.start(w.Context(), w.client, []byte(want[i]))(nil)
		}
		w.is(Serve(w.Context(), w.owner, func(_ context.Context, request []byte) ([]byte, error) {
			got = append(got, string(request))
			return request, nil
		}), nil)
		if !slices.Equal(got, want) {
			w.Errorf("handled %v", got)
		}
	})
}

func TestClientsAreServedTogether(t *testing.T) {
	inWorld(t, func(w world) {
		var both sync.WaitGroup
		for _, request := range []string{"a", "b"} {
			both.Add(1)
			defer w.start(w.Context(), NewClient(w.remote, "same-id"), []byte(request))(nil)
		}
		w.is(Serve(w.Context(), w.owner, func(_ context.Context, request []byte) ([]byte, error) {
			both.Done()
			both.Wait()
			return request, nil
		}), nil)
	})
}

func TestLostNoticesAreMadeUpFor(t *testing.T) {
	inWorld(t, func(w world) {
		ends := w.start(w.Context(), NewClient(w.remote, strings.Repeat("n", 64)), noise(twoBatches))
		<-w.owner.Notices()
		<-w.owner.Notices()
		w.sweep()
		ends(nil)
	})
}

func TestFailedHandlingLeavesTheRequestsInOrder(t *testing.T) {
	inWorld(t, func(w world) {
		defer w.start(w.Context(), w.client, []byte("first"))(nil)
		defer w.start(w.Context(), w.client, []byte("second"))(nil)
		other := w.start(w.Context(), NewClient(w.remote, "other"), []byte("other"))
		w.is(Serve(w.Context(), w.owner, func(_ context.Context, request []byte) ([]byte, error) {
			if string(request) == "first" {
				return nil, errAway
			}
			return request, nil
		}), errAway)
		other(nil)
		if Serve(w.Context(), w.owner, func(context.Context, []byte) ([]byte, error) { panic("bug") }) == nil {
			w.Error("a panic gave no error")
		}
		if left := w.keys(envelopePrefix); len(left) != 2 {
			w.Errorf("waiting: %v", left)
		}
		w.sweep()
	})
}

func TestEndedCallsAreWithdrawn(t *testing.T) {
	inWorld(t, func(w world) {
		ctx, cancel := context.WithCancel(w.Context())
		first, second := w.start(ctx, w.client, noise(twoBatches)), w.start(ctx, w.client, []byte("never handled"))
		w.is(Serve(w.Context(), w.owner, func(_ context.Context, request []byte) ([]byte, error) {
			if ctx.Err() != nil {
				w.Error("a withdrawn request was handled")
			}
			cancel()
			synctest.Wait()
			return request, nil
		}), nil)
		first(context.Canceled)
		second(context.Canceled)
		w.start(ctx, w.client, nil)(context.Canceled)
	})
}

func TestAnUnreadReplyIsWithdrawnToo(t *testing.T) {
	inWorld(t, func(w world) {
		ctx, cancel := context.WithCancel(w.Context())
		ends := w.start(ctx, NewClient(w.remote, "never-woken"), noise(partBytes))
		w.sweep()
		cancel()
		ends(context.Canceled)
	})
}

func TestTwoOwnersGiveOneWholeReply(t *testing.T) {
	inWorld(t, func(w world) {
		ends := w.start(w.Context(), NewClient(w.remote, "never-woken"), noise(twoBatches))
		w.is(Serve(w.Context(), w.owner, func(context.Context, []byte) ([]byte, error) {
			w.sweep()
			return make([]byte, twoBatches), nil
		}), nil)
		ends(nil)
	})
}

func TestLeftoversAreSwept(t *testing.T) {
	for name, leave := range map[string]func(w world){
		"half a request": func(w world) {
			w.start(w.Context(), NewClient(&failing{w.remote, 1}, "dead"), noise(twoBatches))(errAway)
		},
		"a reply": func(w world) {
			defer w.start(w.Context(), NewClient(&failing{w.remote, 1}, "dead"), noise(partBytes))(nil)
			w.sweep()
		},
		"half a reply": func(w world) {
			defer w.start(w.Context(), w.client, noise(twoBatches))(nil)
			w.is(Serve(w.Context(), &failing{w.owner, 1}, echo), errAway)
			w.sweep()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w world) {
				leave(w)
				time.Sleep(Lifetime / 2)
				w.sweep()
				if len(w.keys(partPrefix)) == 0 {
					w.Error("swept too early")
				}
				time.Sleep(Lifetime)
				w.sweep()
			})
		})
	}
}

func TestAnExpiredRequestIsNotHandled(t *testing.T) {
	inWorld(t, func(w world) {
		ends := w.start(w.Context(), w.client, noise(partBytes))
		time.Sleep(Lifetime + time.Second)
		w.sweep()
		ends(ErrExpired)
	})
}

func TestDamageBlocksNothingElse(t *testing.T) {
	for name, damage := range map[string]func(w world){
		"envelope":     func(w world) { w.set(w.keys(envelopePrefix)[0], []byte("junk")) },
		"changed part": func(w world) { w.set(w.keys(partPrefix)[0], []byte("junk")) },
		"missing part": func(w world) { w.set(w.keys(partPrefix)[0], nil) },
	} {
		for _, target := range []string{"request", "reply"} {
			t.Run(target+" "+name, func(t *testing.T) {
				inWorld(t, func(w world) {
					client := NewClient(w.remote, "never-woken")
					damaged := w.start(w.Context(), client, noise(2*partBytes))
					intact := w.start(w.Context(), client, []byte("intact"))
					if target == "reply" {
						w.sweep()
					}
					damage(w)
					if target == "request" {
						w.set(envelopePrefix+"stray", []byte("junk"))
						w.set(envelopePrefix+"request", []byte("junk"))
						w.sweep()
					}
					damaged(ErrDamaged)
					intact(nil)
				})
			})
		}
	}
}

func TestAClosedStoreFailsBothSides(t *testing.T) {
	inWorld(t, func(w world) {
		ends := w.start(w.Context(), w.client, nil)
		w.is(w.remote.Close(), nil)
		ends(storage.ErrClosed)
		w.is(Serve(w.Context(), w.remote, echo), storage.ErrClosed)
		time.Sleep(2 * Lifetime)
		w.sweep()
	})
}

func FuzzEnvelope(f *testing.F) {
	f.Add(newEnvelope(statusOK, []byte("text")).encode())
	f.Add(newEnvelope(statusDamaged, noise(inlineBytes+1)).encode())
	f.Add([]byte{0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, stored []byte) {
		if e, err := decodeEnvelope(stored); err == nil && !bytes.Equal(e.encode(), stored) {
			t.Errorf("%x decodes to %+v", stored, e)
		}
	})
}
