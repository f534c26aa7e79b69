package spool

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestWritesWaitOnlyWhenTheSpoolIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, out := io.Pipe()
		s := New(out, Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := s.Write(make([]byte, maxQueuedBytes)); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Append(ctx, []byte("more")); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a write to a full spool: %v", err)
		}
		go func() {
			_, _ = s.Write([]byte("last"))
			s.Drain(t.Context(), 0)
			_ = out.Close()
		}()
		if all, err := io.ReadAll(reader); err != nil || string(all[maxQueuedBytes:]) != "last" {
			t.Errorf("read %d bytes (%v)", len(all), err)
		}
	})
}

func TestAStopEndsTheWaitForAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, out := io.Pipe()
		defer reader.Close()
		s := New(out, Options{})
		_, _ = s.Write([]byte("unread"))
		stopping, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		s.Drain(stopping, time.Second)
		if _, err := s.Write(nil); !errors.Is(err, ErrClosed) || time.Since(start) != time.Hour+time.Second {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}
