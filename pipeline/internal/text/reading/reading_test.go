package reading_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/lexicon"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

var lex = lexicon.Shipped.With(lexicon.Extension{
	Role: lexicon.Keyword, Entries: []string{"urgent", "help", "error", "errors", "failed", "down", "outage"},
})

// read reads a text, or a text and a payload with " @@ " between them.
func read(input string) reading.Reading {
	text, raw, _ := strings.Cut(input, " @@ ")
	return reading.Of(&event.Event{Source: "webhook:x", Text: text, Raw: []byte(raw)}, lex)
}

// describe gives a reading as words: its severity, its status and its flags.
func describe(r reading.Reading) string {
	parts := []string{
		[]string{"", "info", "warning", "error", "critical", "emergency"}[r.Severity],
		[]string{"", "firing", "resolved"}[r.Status],
	}
	for i, set := range []bool{r.Request, r.Bulk, r.Keyword} {
		if set {
			parts = append(parts, []string{"request", "bulk", "keyword"}[i])
		}
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestWhatAnEventSays(t *testing.T) {
	for want, inputs := range map[string][]string{
		"": {
			"", "disk 91% full on host-7", "The offsite is in May", "I can't come on Friday", "we help you wind down",
			"battery level: low", "see https://x.example/error/failed?a=1", "timeout=30 retries=3", "query returned 500 rows",
			"If you have any questions, please call us.", "more when it is fixed", "I have not finished the report",
			`reading @@ {"battery_level": "low", "level": 1, "previous_state": "down", "priority": 0}`,
			"ダウンロード", "result NoError", `{"error":"","errors":[],"name":"x"}`, "x @@ not JSON",
		},
		"critical firing": {
			"CRITICAL: production database unreachable", "production database unreachable", "SEV-1 checkout is slow",
			"2027-01-05 10:00:01 FATAL [main] bye", "[P1] Login page", "kernel panic on node-3", "Severity: critical",
			"priority 1: printer", "数据库宕机", `Ledger @@ {"status": "firing", "commonLabels": {"severity": "critical"}}`,
			`x @@ {"kind": "webhook", "payload": {"event": {"data": {"urgency": "high", "priority": {"summary": "P1"}}}}}`,
			`x @@ {"alerts": [{"labels": {"severity": "SEV-1"}}]}`, `x @@ {"priority": 1}`, `x @@ {"state": "CRITICAL"}`,
			"web-1/CPU OK -> CRIT", "OK → CRITICAL",
		},
		"emergency firing": {"P0: checkout", `x @@ {"fields": {"priority": {"id": "3", "name": "Blocker"}}}`},
		"error firing": {
			"job exited with code 1", "GET /cart status: 503", "backup was not successful", "Hello. I can't log in.",
			"host could not be resolved", "java.lang.NullPointerException at Main", "db-2 offline, db-1 healthy",
			"high priority: renew the lease", "[ALARM] queue depth", `{"ok":false}`, "No space left on device",
			"Zahlung fehlgeschlagen", "le serveur ne répond plus", "сервер недоступен", "本番で障害発生", "支付失败",
			"InstanceDown on node-3", "We were unable to process your payment", "No one can check out", "NOTICE: card declined",
			"unreachable again after it recovered", "Your card was declined. Click to unsubscribe.",
			"Your card was declined. Click here to update it. Unsubscribe | Privacy policy",
			"Suspicious sign in. Learn more. Privacy policy. All rights reserved.", "5xx from upstream",
			`run @@ {"check_run": {"status": "completed", "conclusion": "failure"}}`, `job @@ {"exitCode": 2}`, `job @@ {"success": false}`,
			`queue broker @@ {"status": "not ok", "checks": {"status": "ok"}}`, `api @@ {"status_code": 502}`,
			`site unreachable @@ {"status": "completed"}`,
			"Normal: NodeNotReady", "Normal: Node w-3 status is now: NodeNotReady", "Priority: Normal | Checkout is broken",
			"Host State: UP\nService State: CRITICAL", "Checkout is broken [Normal]", "[green] deploy crashed", "cpu: OK -> ALARM", "db: unreachable, cache: healthy",
			`Disk failure @@ {"host": {"status": "up"}}`, `Card declined @@ {"user": {"status": "online"}}`,
			`{"msg":"Leak","device":{"state":"online"}} @@ {"payload": {"msg": "Leak", "device": {"state": "online"}}}`,
			`mail {"id":"m1","headers":[{"na @@ {"payload": {"subject": "Checkout is broken"}}`,
		},
		"error firing keyword": {
			"db is DOWN!", "Tests finished: 0 errors, 3 failed", "disk 0 failed", "job-17-failed", "invoice.payment_failed",
			`{"error_count": 3}`, "write failed: 0 bytes written", "db recovered but the replica is down", "ok: 5, failed: 2",
			"OK, the site is down", "3 healthy 2 failed",
			"db: down, cache: ok", "Backup: OK | Replication: FAILED", "db status=down cache status=ok", "Status: UP -> DOWN",
			"Status: DOWN, previous status: UP", "Online: payment failed", "Recovery: failed",
			"Server down, see the STACK TRACE", "SITE DOWN - MORE INFO SOON",
		},
		"warning firing": {
			"WARN connection refused", "replication is slow", "SEV-3 checkout", "TestLogin is failing", "transient timeout",
			`x @@ {"status": "degraded"}`, `Requests are being rejected @@ {"status": "firing", "labels": {"severity": "warning"}}`,
		},
		"info resolved": {
			"Tests finished: 0 errors, 0 failed", "no errors or warnings", "0 unit tests failed", "errors: 0, failed=0",
			"an error-free run", "backup succeeded", "job exited with code 0", "queue broker is healthy", "db-1 up",
			"[RESOLVED] db is down", "db is down - resolved", "the outage is resolved", "db recovered from a crash",
			"db is no longer down", "db is down status=resolved", `{"status":"ok","error":null}`, `{"healthy":true}`, "keine Fehler", "エラーなし",
			`CRITICAL db is down @@ {"status": "resolved", "labels": {"severity": "critical"}}`, `run @@ {"conclusion": "success"}`,
			"check passed, error rate 0%", "Nothing failed", "scan finished, critical: 0, high: 0",
			"Normal: Node w-3 status is now: NodeReady", "Normal: Pulling image", "error rate: normal", "[OK] db is down",
			"Status: DOWN -> UP", "web-1/CPU CRIT -> OK", "previous status: down, status: up", "Severity: error, status: OK", "[OK] ERROR: disk",
			"Reason: timeout, status: up", "db: down, status: resolved", `check @@ {"host": {"status": "up"}}`,
			`db is down @@ {"check": {"status": "up"}}`, `db is down @@ {"host": {"status": "recovered"}}`,
		},
		"info": {
			"[notice] can't find child", "INFO parity error detected", "Fix a typo in the error message", "level=debug failed to warm the cache",
			"Add retries. Today an upload fails at once.", `disk error @@ {"level": "info"}`,
			"upload failed level=info", "error=false INFO can't find child",
		},
		"request": {
			"Can you send the contract", "Is Tuesday too late?", "Please review the draft.", "Thanks. Call me tonight",
			"Könnten Sie das prüfen", "今日は来ますか？",
		},
		"request keyword": {"urgent: sign the lease", "I need help"},
		"bulk": {
			"Newsletter: five errors that every founder makes", "URGENT: last chance, 50% off. Can you resist?",
			"Our year in review. Then a disk failed. Learn more. Unsubscribe",
			"Need help sleeping? Unsubscribe here", "Server down? Join now for a free trial. Unsubscribe",
			`Outage stories @@ {"data": {"label_ids": ["INBOX", "CATEGORY_PROMOTIONS"]}}`,
			`Ready? @@ {"headers": [{"name": "To"}, {"name": "List-Unsubscribe"}]}`,
			"Have you heard the news? " + strings.Repeat("Lorem ipsum. ", 1000) + "Unsubscribe",
		},
	} {
		for _, input := range inputs {
			if got := describe(read(input)); got != want {
				t.Errorf("%.100q reads as %q, want %q", input, got, want)
			}
		}
	}
}

func TestAnAlertAndItsRecoveryAreAboutTheSameThing(t *testing.T) {
	for _, c := range []struct {
		alert, recovery string
		same            bool
	}{
		{"queue broker is down", "The queue broker has recovered after 6 minutes", true},
		{"CRITICAL: queue broker unreachable", "RESOLVED: queue broker unreachable", true},
		{"postgres is down on db-1: 10.0.0.5 refused", "postgres is healthy on db-1", true},
		{"Normal: Node w-3 status is now: NodeNotReady", "Normal: Node w-3 status is now: NodeReady", true},
		{"Host db-1 is down", "db-1 is up", true},
		{"backup failed: disk full", "backup succeeded in 3s", true},
		{"Ledger API - Requests are being rejected status=firing", "Ledger API - all good status=resolved", true},
		{"service=broker status=down", "service=broker status=up", true},
		{"postgres is down on db-1", "postgres is healthy on db-2", false},
		{"queue broker is down", "queue worker-pool is healthy", false},
		{`{"name":"broker","healthy":false}`, `{"name":"broker","healthy":true}`, true},
		{"the database is down", "the site is up", false},
		{"service=broker status=down", "service=cache status=up", false},
	} {
		a, b := read(c.alert), read(c.recovery)
		if got := a.Subject == b.Subject && a.Topic.Covers(b.Topic); got != c.same {
			t.Errorf("%q and %q are about the same thing: %v, want %v", c.alert, c.recovery, got, c.same)
		}
	}
}

func TestNamesAndCustomers(t *testing.T) {
	for _, c := range []struct {
		a, b            string
		names, customer bool // whether they differ
	}{
		{"down on db-1", "down on db-2", true, false},
		{"10.0.0.1:80 is down", "10.0.0.2:80 is down", true, false},
		{"fe80::1 is down", "fe80::2 is down", true, false},
		{"node 3 is down", "node 4 is down", true, false},
		{"down host=alpha", "down host=beta", true, false},
		{"https://a.example/ is down", "https://b.example/ is down", true, false},
		{"disk full on /var", "disk full on /data", true, false},
		{"instance i-0a1b2c3d4e5f is down", "instance i-0f9e8d7c6b5a is down", true, false},
		{`down @@ {"hostName": "a"}`, `down @@ {"hostName": "b"}`, true, false},
		{"10.0.0.1:4000 refused at 10:00:01", "10.0.0.1:5000 refused at 10:07:09", false, false},
		{"failed in 20ms, request_id=r-1", "failed in 31ms, request_id=r-2", false, false},
		{"failed 9f1c2b3a-1111-4222-8333-abcdefabcdef", "failed af1c2b3a-1111-4222-8333-abcdefabcde0", false, false},
		{"api-7d9f8b6c4-x2k9p crashed", "api-7d9f8b6c4-q7m3z crashed", false, false},
		{"see https://ci.example/runs/12?x=1", "see https://ci.example/runs/13?x=2", false, false},
		{"disk 91% full", "disk 93% full", false, false},
		{"order 1001 placed", "order 1002 placed", true, true},
		{"closed #41", "closed #42", true, true},
		{"order_id=ord_a1b2c3d4", "order_id=ord_z9y8x7w6", true, true},
		{"refund for ana@x.example", "refund for bo@x.example", true, true},
		{`paid @@ {"customer": {"id": 1}}`, `paid @@ {"customer": {"id": 2}}`, true, true},
		{`refund @@ {"data": {"sender": "A <a@x.example>"}}`, `refund @@ {"data": {"sender": "B <b@x.example>"}}`, true, true},
		{`new @@ {"data": {"id": 1}, "type": "orders/create"}`, `new @@ {"data": {"id": 2}, "type": "orders/create"}`, true, true},
		{`tick @@ {"id": 1, "sender": {"login": "a"}}`, `tick @@ {"id": 2, "sender": {"login": "b"}}`, false, false},
	} {
		a, b := read(c.a), read(c.b)
		if names, customer := a.Names != b.Names, a.Customer != b.Customer; names != c.names || customer != c.customer {
			t.Errorf("%q and %q differ in names: %v, and in customer: %v; want %v and %v", c.a, c.b, names, customer, c.names, c.customer)
		}
	}
}

func TestFiguresThatJump(t *testing.T) {
	for _, c := range []struct {
		before, after string
		jumps         bool
	}{
		{"error rate 1%", "error rate 98%", true},
		{"success rate 99.5%", "success rate 40%", true},
		{"payment 7 of $20.50 failed", "payment 8 of $50,000 failed", true},
		{"Zahlung 19,99 €", "Zahlung 900,00 €", true},
		{"latency 900ms", "latency 12 s", true},
		{`failed @@ {"amount": 2000}`, `failed @@ {"amount": "5000000"}`, true},
		{"disk 91%", "disk 93%", false},
		{"0 queued", "3 queued", false},
		{"down for 1 minute", "down for 90 minutes", false},
		{"failed, pid 12", "failed, pid 31000", false},
		{"used 900 MB", "used 1.1GB", false},
	} {
		before, after := read(c.before).Figures[0], read(c.after).Figures[0]
		if got := after.JumpsFrom(before, before); got != c.jumps {
			t.Errorf("%q after %q jumps: %v, want %v", c.after, c.before, got, c.jumps)
		}
	}
}

func TestAShortTextCostsNoAllocation(t *testing.T) {
	e := &event.Event{Text: "ERROR postgres is down on db-1 (10.0.0.5:5432), 98% of requests failed"}
	if n := testing.AllocsPerRun(10, func() { reading.Of(e, lex) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzAnyEventIsRead(f *testing.F) {
	f.Add("[P1] db-1: 3 errors, 50% off? a@b.example https://x/ 障害", `{"status":"down","customer":{"id":1},"a":[{"level":"warn"}]}`)
	f.Add("refund", `{"amount":"NaN"}`)
	f.Fuzz(func(t *testing.T, text, raw string) {
		e := &event.Event{Text: text, Raw: []byte(raw)}
		r := reading.Of(e, lex)
		if again := reading.Of(e, lex); r != again {
			t.Errorf("two readings differ: %v and %v", r, again)
		}
		if r.Status == reading.Firing && r.Severity == reading.Unknown {
			t.Error("a firing alert has no severity")
		}
	})
}

func BenchmarkOf(b *testing.B) {
	for name, e := range map[string]*event.Event{
		"short":   {Text: "postgres is down on db-1 since 10:42"},
		"long":    {Text: strings.Repeat("The upload of report-7 failed, so please look at it. ", 4000)},
		"payload": {Text: "Ledger API - Requests are rejected", Raw: []byte(`{"title":"Ledger API","status":"firing","labels":{"severity":"warning","host":"db-1"}}`)},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				reading.Of(e, lex)
			}
		})
	}
}
