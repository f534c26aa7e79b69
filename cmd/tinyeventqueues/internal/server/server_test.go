package server

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestRoutes(t *testing.T) {
	const ping = `{"zen": "private words"}`
	withRig(t, func(r *rig) {
		for _, c := range []struct {
			target, body string
			headers      []string
			status       int
			holds        string
		}{
			{"POST /hooks/gh", ping, []string{signed(ping), "X-GitHub-Event: push", "X-GitHub-Delivery: 1"}, 200, ""},
			{"POST /hooks/plain/", ping, []string{asSender}, 200, ""},
			{"POST /hooks/plain", "private words, and no JSON", []string{asSender}, 200, ""},
			{"POST /hooks/gh", ping + " ", []string{signed(ping)}, 401, "X-Hub-Signature-256"},
			{"POST /hooks/plain", ping, []string{asOperator}, 401, "Authorization"},
			{"GET /hooks/plain", "", []string{asSender}, 405, "POST"},
			{"POST /hooks/private?access_token=private", ping, nil, 404, "no hook"},
			{"POST /gh", ping, nil, 404, "/hooks/NAME"},

			{"POST /v1/Stats", "", []string{asOperator}, 200, `"accepted":3`},
			{"POST /v1/ListDead", `{"limit": 1}`, []string{asOperator, "Origin: http://localhost:8377"}, 200, `{"dead":[]}`},
			{"POST /v1/ListDead", "{}", []string{asOperator}, 400, "limit"},
			{"POST /v1/Configure", `{"config": {}}`, []string{asOperator}, 400, "error"},
			{"POST /v1/GetDead", `{"id": "x"}`, []string{asOperator}, 404, "error"},
			{"POST /v1/Nothing", "{}", []string{asOperator}, 404, "Nothing"},
			{"GET /v1/PurgeDead", "", []string{asOperator}, 405, "POST"},
			{"POST /v1/Stats", "", nil, 401, "token"},
			{"POST /v1/Stats?token=" + token, "", []string{asSender}, 401, "token"},
			{"POST /v1/Stats", "", []string{asOperator, "Origin: http://localhost:9999"}, 403, "another site"},
			{"POST /v1/Stats", "", []string{asOperator, "Sec-Fetch-Site: same-site"}, 403, "another site"},
			{"POST /signin", "", []string{asOperator, "Sec-Fetch-Site: cross-site"}, 403, ""},

			{"GET /metrics", "", nil, 401, "token"},
			{"GET /metrics", "", []string{asOperator}, 200, "mounted"},
			{"GET /", "", nil, 401, "Sign in"},
			{"GET /", "", []string{asOperator}, 200, "mounted"},
			{"GET /signin/signin.js", "", nil, 200, "localStorage"},
			{"GET /healthz", "", nil, 200, "ok"},
			{"GET /readyz", "", nil, 200, "owner"},
		} {
			if got := r.send(c.target, c.body, c.headers...); got.status != c.status || !strings.Contains(got.body, c.holds) {
				t.Errorf("%s with %q: %d %s; want %d with %q", c.target, c.headers, got.status, got.body, c.status, c.holds)
			}
		}
		for _, hidden := range []string{"private", secret, token} {
			if log := r.log.text.String(); log == "" || strings.Contains(log, hidden) {
				t.Errorf("the log is empty, or holds %q:\n%s", hidden, log)
			}
		}
	})
}

func TestWebhookGets200OnlyOnceItIsStored(t *testing.T) {
	withRig(t, func(r *rig) {
		r.wantAccepted(0)
		r.store.broken.Store(true)
		got := r.send("POST /hooks/plain", `{"id": 1}`, asSender)
		if got.status != 503 || got.header.Get("Retry-After") == "" || strings.Contains(got.body, "private") {
			t.Errorf("with a full disk, the answer is %v", got)
		}
		if ready, alive := r.send("GET /readyz", ""), r.send("GET /healthz", ""); ready.status != 503 || alive.status != 200 {
			t.Errorf("with a full disk, readiness is %d and health %d", ready.status, alive.status)
		}

		r.store.broken.Store(false)
		time.Sleep(time.Minute)
		if hook, ready := r.send("POST /hooks/plain", `{"id": 1}`, asSender), r.send("GET /readyz", ""); hook.status != 200 || ready.status != 200 {
			t.Errorf("afterwards, the hook answers %d and readiness %d", hook.status, ready.status)
		}

		cfg := r.pipeline.Config()
		cfg.Attention.Limits.BacklogEvents = 1
		r.check(r.pipeline.Configure(r.Context(), cfg))
		if got := r.send("POST /hooks/plain", `{"id": 2}`, asSender); got.status != 503 {
			t.Errorf("with a full backlog, the answer is %v", got)
		}
		r.wantAccepted(1)
	})
}

func TestConcurrentWebhooksShareCommits(t *testing.T) {
	withRig(t, func(r *rig) {
		const senders = 64
		r.wantAccepted(0)
		before := r.store.commits.Load()
		var sending sync.WaitGroup
		for i := range senders {
			sending.Go(func() { r.send("POST /hooks/plain", fmt.Sprintf(`{"id": %d}`, i), asSender) })
		}
		sending.Wait()
		if commits := r.store.commits.Load() - before; commits > 2 {
			t.Errorf("%d webhooks took %d commits", senders, commits)
		}
		r.wantAccepted(senders)
	})
}

func TestWebhookIsStoredAfterItsSenderHangsUp(t *testing.T) {
	withRig(t, func(r *rig) {
		// The pipeline is busy loading, so the event still waits when the sender leaves.
		conn := r.open(head("POST /hooks/plain", 2, asSender), "{}")
		synctest.Wait()
		r.check(conn.Close())
		time.Sleep(time.Second)
		r.wantAccepted(1)
	})
}

func TestStopLetsRequestsFinish(t *testing.T) {
	withRig(t, func(r *rig) {
		conn := r.open(head("POST /hooks/plain", 2, asSender), "{")
		synctest.Wait()
		r.stop()
		time.Sleep(time.Second)
		fmt.Fprint(conn, "}")
		if got := read(conn); got.status != 200 {
			t.Errorf("the answer is %v", got)
		}
		r.wantAccepted(1)
	})
}
