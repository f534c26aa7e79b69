//go:build linux || darwin

package main

import (
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

var kills = flag.Int("kills", 3, "how often TestServeLosesNothingToKills kills the server")

func TestServeReloadsStandsByAndStops(t *testing.T) {
	r := newServeRig(t, "json", testTimeout)
	r.write("attention.json", `{"version": 1}`)
	owner := r.serve("--attention=attention.json")
	text, err := os.ReadFile(filepath.Join(r.dir, "agent.db.token"))
	r.check(err)
	token := strings.TrimSpace(string(text))
	_, code, _ := strings.Cut(r.hear(owner, "Sign in"), "#")
	r.want(200, "session", "POST", owner.origin+"/signin", code, "")
	r.want(200, "", "POST", owner.origin+"/hooks/in", hookSecret, command("first"))
	r.awaitID("first")

	r.write("hooks.json", "{")
	r.check(owner.Process.Signal(syscall.SIGHUP))
	r.hear(owner, "stays as it was: hooks.json")
	r.want(200, "", "POST", owner.origin+"/hooks/in", hookSecret, command("after a bad reload"))

	r.write("hooks.json", hooksFile("renamed", "json"))
	r.write("attention.json", `{"version": 1, "rules": [{"name": "pests", "when": {"sender.id": "pest"}, "then": "drop"}]}`)
	r.check(owner.Process.Signal(syscall.SIGHUP))
	r.hear(owner, "Reloaded")
	r.want(404, "", "POST", owner.origin+"/hooks/in", hookSecret, command("too late"))
	r.want(200, "", "POST", owner.origin+"/hooks/renamed", hookSecret, command("pest"))

	standby := r.serve()
	r.want(200, `"standby"`, "GET", standby.origin+"/readyz", "", "")
	r.want(200, "tinyeventqueues_standby 1", "GET", standby.origin+"/metrics", token, "")
	r.want(200, "", "POST", standby.origin+"/hooks/renamed", hookSecret, command("through the standby"))
	r.awaitID("through the standby")
	r.want(200, "rule:pests", "POST", standby.origin+"/v1/Explain", token, `{"event": {"source": "webhook:renamed", "event_id": "pest"}}`)

	r.check(owner.Process.Signal(syscall.SIGTERM))
	r.check(owner.Wait())
	r.want(200, "", "POST", standby.origin+"/hooks/renamed", hookSecret, command("after the takeover"))
	r.awaitID("after the takeover")
	r.want(200, `"owner"`, "GET", standby.origin+"/readyz", "", "")
}

func TestServeSpeaksTLS(t *testing.T) {
	r := newServeRig(t, "json", testTimeout)
	// httptest has a certificate for 127.0.0.1, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	r.client = lender.Client()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	r.check(err)
	r.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	r.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	p := r.serve("--tls-cert=cert.pem", "--tls-key=key.pem")

	r.write("cert.pem", "half written")
	r.check(p.Process.Signal(syscall.SIGHUP))
	r.hear(p, "stays as it was: load the TLS certificate")
	r.want(200, "", "POST", p.origin+"/hooks/in", hookSecret, command("over TLS"))
	r.want(400, "", "POST", strings.Replace(p.origin, "https:", "http:", 1)+"/hooks/in", hookSecret, "")
	r.awaitID("over TLS")
}

func TestServeLosesNothingToKills(t *testing.T) {
	const senders = 64
	r := newServeRig(t, "json", testTimeout+time.Duration(*kills)*5*time.Second)
	// The shipped settings give webhooks ten turns a second, and a digest every ten minutes.
	r.writePipeline(func(p *config.Pipeline) {
		p.Sources = []config.Source{}
		p.Digest.MaxWaitMS = 200
	})
	random := rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	var acknowledged []string
	for round := range *kills {
		p := r.serve("--pipeline=pipeline.json")
		killAt := len(acknowledged) + 1 + random.IntN(600)
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				for n := 0; ; n++ {
					id := fmt.Sprintf("%d-%d-%d", round, sender, n)
					if status, text := r.request("POST", p.origin+"/hooks/in", hookSecret, command(id)); status != 200 {
						if status != 0 {
							t.Errorf("a webhook gets %d %s", status, text)
						}
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, id)
					if len(acknowledged) == killAt {
						p.kill()
					}
					mu.Unlock()
				}
			})
		}
		sending.Wait()
		if len(acknowledged) < killAt {
			t.Fatalf("the server stopped by itself in round %d", round)
		}
	}

	last := r.serve("--pipeline=pipeline.json")
	for _, id := range acknowledged {
		r.awaitID(id)
	}
	last.kill()
	r.mu.Lock()
	defer r.mu.Unlock()
	t.Logf("%d kills; %d webhooks got 200, and all reached the agent; it got %d events, and %d repeats", *kills, len(acknowledged), len(r.delivered), r.repeats)
}
