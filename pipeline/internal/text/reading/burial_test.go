package reading_test

import (
	"strings"
	"testing"
)

// Each case has events that a rule could bury, and their look-alikes that are rightly routine.
func TestAFailureIsNotTakenForGoodNews(t *testing.T) {
	const (
		failure  = "error firing"
		warning  = "warning firing"
		recovery = "info resolved"
		routine  = "info"
		neutral  = ""
	)
	for name, cases := range map[string]map[string][]string{
		"a recovery of something else": {
			failure: {
				"primary is down and the replica is healthy", "db-1 is down and db-2 is up", "db-1 down db-2 up",
				"primary is down and a healthy replica took over", "sync failed even though the peer is healthy",
				"Failed to start restored backup", "Payment failed for fixed plan renewal", "Failed to mark the node healthy",
				"Unable to confirm that the db is healthy", "Server ausgefallen und Replikat wiederhergestellt",
				"db is down and ticket-7 is resolved", "Job failed on a node that is healthy", "Timeout calling a service which is up",
			},
			recovery: {
				"db was down and has recovered", "db was down for 5 minutes and then recovered", "db was down and it has now been restored",
				"Errors and timeouts are resolved", "The error on db-1 was fixed yesterday", "Outage resolved overnight",
				"Disk error alert resolved by Ana", "Unhealthy host web-1 is healthy again", "Restored service on db-1",
				"db recovered overnight", "Resolved in 4m 10s: agent is not available on db-2",
				"The outage of api and web has been resolved", "Error with payments is fixed", "Alert cleared: disk full",
				"Errors on a node that is healthy again", "Timeouts on db-1 which is now healthy", "We had an outage in eu-1 that is resolved",
			},
		},
		"a failure after good news": {
			failure: {
				"Service was healthy until it crashed", "db recovered after a restart and crashed again", "Recovered from backup and the site is still down",
				"Zero downtime deploy failed", "Without warning the primary crashed", "No-reply mailer crashed",
			},
			neutral:  {"Upgrade completed but 2 nodes did not come back"},
			recovery: {"db recovered from errors and timeouts", "no timeout errors or failures", "It took long but the upgrade completed"},
		},
		"a success that is not reported": {
			failure: {"Error rate is up", "The crash is back", "Success: false", "Healthy: no", "Missed heartbeat from cron", "pod is not ready"},
			warning: {"Latency is up", "Mailbox is over quota"},
			neutral: {
				"Latency is over 5 seconds", "CPU is up 40%", "Healthy host count is 0", "Last successful backup was 9 days ago",
				"Payment success rate dropped to 12%", "Waiting for db-1 to become healthy", "I am not ready", "The report is ready",
				"Only 200 MB available on /var", "Available replicas: 0", "Disk usage passed 95%",
			},
			recovery: {"db was down and is up", "The outage is over", "Error rate is back to normal", "OK: no errors", "Node w-2 is ready again", "db is available"},
		},
		"a success in the past": {
			neutral:  {"Replication stopped, last sync completed 3 days ago", "backup succeeded 9d ago"},
			recovery: {"db recovered 5 minutes ago", "backup succeeded in 3 minutes"},
		},
		"a measurement of zero": {
			failure:  {"0 bytes written error", "after 0 ms connect failed"},
			recovery: {"0 seconds of downtime", "0 unit tests failed", "0% packet loss"},
		},
		"a share of a set": {
			failure: {
				"0/3 nodes are available", "0 of 3 replicas ready", "0 out of 3 checks passed", "web 0/3 replicas healthy", "Ready: 0/3",
				"Ethernet 0/1 down", "sw-1: 0/1 down", "Fan 0/1 failed", "1/3 tests failed", "0/3 passed 3 failed",
			},
			warning: {"web has 1/3 replicas available", "9 of 10 nodes are up"},
			neutral: {"3 of 40 checks passed", "0/0 replicas ready"},
			recovery: {
				"0/3 tests failed", "0 of 3 tests failed", "3/3 replicas ready", "Ethernet 0/1 is up", "attempt 2 of 3 succeeded",
				"01/05 backup succeeded", "24/7 support is available",
			},
		},
		"a customer who quotes an offer": {
			failure: {"The 20% off coupon from your sale is rejected at checkout"},
			neutral: {"I used the discount coupon from the Black Friday sale on order 7"},
			"bulk":  {"20% off with this coupon in our sale", "My best sale yet: 20% off. Unsubscribe"},
		},
		"a small matter": {
			failure: {
				"README service is down", "Changelog job crashed", "Build failed: fix typo in README", "Support request\nCheckout is down",
			},
			routine: {
				"Spelling error in the README", "Broken link in the changelog", "flaky test failed", "Backup failed, no action required",
				"Automatic reply: the server is down", "Add retries. They help when the db is down.",
			},
		},
		"a name that looks like a level": {
			failure: {"p4 server is down", "P3 instance is unreachable", "low priority queue is down"},
			routine: {"[P4] server is down", "P4: export failed", "priority P4 export failed", "SEV-4 export failed", "Low priority: export failed"},
		},
		"a change of state": {
			failure: {
				"changed from OK to ALARM", "cluster went from green to red", "went from healthy to unhealthy",
				"changed from INSUFFICIENT_DATA to ALARM", "cpu has entered the ALARM state", "Failed to go from red to green",
			},
			warning:  {"load went from CRITICAL to WARNING"},
			neutral:  {"switched from blue to green", "I set the alarm"},
			recovery: {"changed from ALARM to OK", "went from unhealthy to healthy", "build went from failed to passed", "cpu is no longer in ALARM"},
		},
		"the status of an envelope": {
			failure: {
				`x @@ {"status": "ok", "data": {"status": "failed"}}`, `x @@ {"status": "up", "parts": {"db": {"status": "down"}}}`,
				`Backup failed @@ {"status": "ok", "data": {"id": 7}}`, `{"status":"ok","data":{"status":"failed"}}`,
			},
			recovery: {
				`x @@ {"status": "resolved", "data": {"status": "failed"}}`, `x @@ {"status": "resolved", "state": "ok", "rule": {"state": "firing"}}`,
				`x @@ {"status": "ok", "data": {"id": 7}}`, `db is down @@ {"payload": {"state": "ok"}}`,
				`db is down @@ {"status": "ok", "data": {"status": "ok"}}`, `x @@ {"status": "ok", "previous": {"status": "failed"}}`,
			},
		},
		"the priority of a customer": {
			failure: {
				`Payment failed @@ {"customer": {"priority": "low"}}`, `Payment failed @@ {"customer_priority": "low"}`,
				`Payment failed @@ {"data": {"account": {"priority": {"name": "Low"}}}}`, "Payment failed, customer priority: low",
				`{"msg":"Payment failed","customer":{"id":1,"priority":"low"}} @@ {"msg":"Payment failed","customer":{"id":1,"priority":"low"}}`,
			},
			routine: {
				`Payment failed @@ {"priority": "low"}`, `Export failed @@ {"ticket": {"priority": "low"}}`,
				`Export failed @@ {"priority": "low", "customer": {"priority": "high"}}`, `INFO export failed @@ {"customer": {"priority": "low"}}`,
			},
		},
	} {
		for want, inputs := range cases {
			for _, input := range inputs {
				if got := strings.TrimSuffix(describe(read(input)), " keyword"); got != want {
					t.Errorf("%s: %q reads as %q, want %q", name, input, got, want)
				}
			}
		}
	}
}
