package memory_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
	"github.com/tinyhumansai/tinyeventqueues/storage/storagetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) {
	storagetest.Run(t, storagetest.Backend{New: func(*testing.T) storagetest.Opener {
		namespaces := map[string]*memory.Store{}
		return func(namespace string) (storage.Store, error) {
			if namespaces[namespace] == nil {
				namespaces[namespace] = memory.New()
			}
			return namespaces[namespace].Reopen(), nil
		}
	}})
}

func TestOpen(t *testing.T) {
	for url, ok := range map[string]bool{
		"memory:": true, "memory://": true, "memory:?namespace=a": true,
		"memory:x": false, "memory:?size=1": false, "sqlite:": false,
	} {
		if _, err := memory.Open(t.Context(), url); (err == nil) != ok {
			t.Errorf("Open(%q) = %v", url, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := memory.Open(ctx, "memory:"); !errors.Is(err, context.Canceled) {
		t.Errorf("Open with an ended context = %v", err)
	}
}

func TestScanIsInKeyOrder(t *testing.T) {
	s := memory.New()
	want := []string{"a/1", "a/10", "a/2", "b", "c/0", "d"}
	for _, key := range slices.Backward(want) {
		if err := s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: key, Value: []byte{1}}}}); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	err := s.Scan(t.Context(), "", func(key string, _ []byte) error {
		got = append(got, key)
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("Scan = %v, %v; want %v", got, err, want)
	}
}

func TestNoticesWorkInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := memory.New()
		b := a.Reopen()
		go func() { <-b.Notices() }()
		synctest.Wait()
		if err := a.Notify(t.Context()); err != nil {
			t.Fatal(err)
		}
		if len(a.Notices()) != 0 {
			t.Error("the sender woke itself")
		}
	})
}
