package server

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestBadRequestsAreRefusedInTime(t *testing.T) {
	overLimit := strings.Repeat("x", maxBodyBytes+1)
	for name, c := range map[string]struct {
		text   []string
		status int
		after  time.Duration
	}{
		"unsigned, before its body":  {[]string{head("POST /hooks/gh", 1000)}, 401, 0},
		"no token, before its body":  {[]string{head("POST /v1/Ingest", 1000)}, 401, 0},
		"too large, before its body": {[]string{head("POST /hooks/gh", maxBodyBytes+1, signed(""))}, 413, 0},
		"too large, in chunks":       {[]string{head("POST /hooks/gh", -1, signed("")), "FFFFFFF\r\n", overLimit}, 413, 0},
		"broken chunks":              {[]string{head("POST /hooks/gh", -1, signed("")), "no size\r\n"}, 400, 0},
		"large headers":              {[]string{head("POST /hooks/gh", 0, "X: "+overLimit[:2*maxHeaderBytes])}, 431, 0},
		"a slow body":                {[]string{head("POST /hooks/gh", 1000, signed("")), "{"}, 408, 5 * time.Second},
		"a slow large body":          {[]string{head("POST /hooks/gh", maxBodyBytes, signed("")), overLimit[:2<<20]}, 408, 25 * time.Second},
		"slow headers":               {[]string{"POST /hooks/gh HTTP/1.1\r\n"}, 0, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				start := time.Now()
				// After some refusals, net/http waits half a second before it closes the connection.
				if got, took := read(r.open(c.text...)), time.Since(start).Truncate(time.Second); got.status != c.status || took != c.after {
					t.Errorf("%d after %v, want %d after %v", got.status, took, c.status, c.after)
				}
				r.wantAccepted(0)
			})
		})
	}
}

func TestBodiesAtTheEdgeOfAPieceAreStored(t *testing.T) {
	withRig(t, func(r *rig) {
		sizes := []int{0, 64 << 10, 64<<10 + 1, 1 << 20, 1<<20 + 1}
		for _, size := range sizes {
			if got := r.send("POST /hooks/plain", strings.Repeat("x", size), asSender); got.status != 200 {
				t.Errorf("a body of %d bytes gets %v", size, got)
			}
		}
		if got := read(r.open(head("POST /hooks/plain", -1, asSender), "6\r\nchunks\r\n0\r\n\r\n")); got.status != 200 {
			t.Errorf("a body in chunks gets %v", got)
		}
		r.wantAccepted(len(sizes) + 1)
	})
}

func TestManyLargeForgeriesHoldBoundedMemoryAndCrowdOutNoWebhook(t *testing.T) {
	withRig(t, func(r *rig) {
		const forgers, piece = 100, 32 << 10
		var taken atomic.Int64 // A pipe has no buffer, so the server has read whatever was written.
		var forging sync.WaitGroup
		for range forgers {
			conn := r.open()
			forging.Go(func() {
				_, err := io.WriteString(conn, head("POST /hooks/gh", maxBodyBytes, signed("")))
				for sent, data := 0, make([]byte, piece); err == nil && sent < 2<<20; sent += piece {
					_, err = conn.Write(data)
					taken.Add(piece)
				}
			})
			forging.Go(func() {
				if got := read(conn); got.status != 408 && got.status != 503 {
					t.Errorf("a forgery gets %v", got)
				}
			})
		}
		synctest.Wait()
		if got, limit := taken.Load(), int64(bodyMemoryBytes+forgers*pieceBytes); got > limit || got < bodyMemoryBytes {
			t.Errorf("the server has read %d bytes, want at most %d", got, limit)
		}
		for _, c := range []struct {
			size   int
			within time.Duration
		}{{2, time.Second}, {100 << 10, 2 * time.Second}, {2 << 20, 2 * time.Second}} {
			start, body := time.Now(), strings.Repeat("x", c.size)
			if got := r.send("POST /hooks/gh", body, signed(body)); got.status != 200 || time.Since(start) >= c.within {
				t.Errorf("a webhook of %d bytes gets %v after %v", c.size, got, time.Since(start))
			}
		}
		forging.Wait()
		r.wantAccepted(3)
		if lines := strings.Count(r.log.text.String(), "refused"); lines != 2 {
			t.Errorf("%d refusals were logged, want one for each status", lines)
		}
	})
}

func TestSlowClientsCannotTakeEveryConnection(t *testing.T) {
	withRig(t, func(r *rig) {
		start := time.Now()
		slow := make([]net.Conn, maxConnections)
		for i := range slow {
			slow[i] = r.open()
		}
		if got := r.send("POST /hooks/plain", "{}", asSender); got.status != 200 || time.Since(start).Truncate(time.Second) != evictAfter {
			t.Errorf("a webhook gets %v after %v", got, time.Since(start))
		}
		closed := 0
		for _, conn := range slow {
			if _, err := fmt.Fprint(conn, "P"); err != nil {
				closed++
			}
		}
		if closed != 1 {
			t.Errorf("%d connections were closed to make room for one", closed)
		}
	})
}
