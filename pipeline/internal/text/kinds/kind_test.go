package kinds

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const defaultDistance = 3

func of(t *testing.T, text string) Kind {
	t.Helper()
	k := Of(text)
	if k == (Kind{}) {
		t.Fatalf("%q has no kind", text)
	}
	return k
}

func alike(t *testing.T, a, b string, maxDistance int) bool {
	t.Helper()
	first, second := of(t, a), of(t, b)
	like := first.Like(second, maxDistance)
	if like != second.Like(first, maxDistance) {
		t.Errorf("likeness of %q and %q depends on their order", a, b)
	}
	return like
}

// expect checks every two of the texts that " | " separates in each group.
func expect(t *testing.T, want bool, maxDistance int, groups ...string) {
	t.Helper()
	for _, group := range groups {
		texts := strings.Split(group, " | ")
		for i, a := range texts {
			for _, b := range texts[:i] {
				if alike(t, a, b, maxDistance) != want {
					t.Errorf("%.300q and %.300q at distance %d: want alike = %t", b, a, maxDistance, want)
					return
				}
			}
		}
	}
}

func TestParticularsAreNotNew(t *testing.T) {
	expect(t, true, 0,
		"disk 91% full on host-7 | disk 93% full on host-12 | Disk 9.5% FULL on db-03! | ｄｉｓｋ ９９％ full on web12",
		"cannot reach 10.0.0.7:5432 | cannot reach db.example.com:80 | cannot reach [fe80::1]:22 | cannot reach aa:bb:cc:dd:ee:ff",
		`cannot open /var/log/app | cannot open C:\Users\ada\notes | cannot open src/main.go | cannot open ~/notes | cannot open report.pdf`,
		"slow https://a.example/x?q=shoes&sort=new today | slow http://b.example/ today | slow /search?q=hats today",
		"bounce from ada@example.com | bounce from bo@example.org",
		"job 550e8400-e29b-41d4-a716-446655440000 ran | job deadbeefcafe ran | job api-7d9f-xkcdq ran",
		"ran on Mon Jan 5 09:00 AM UTC | ran on 2026-03-08T02:30:00Z | ran on Friday",
		"sent 1 file of 80 bytes in 3 ms | sent 2 files of 1190 bytes (1.16 KB) in 2 minutes",
		"reboot web1 | reboot web12 | reboot db2 | reboot abc123 | reboot xyz789",
		"link down on eth0 | link down on eth12",
		"refund subscription_ab12 | refund subscription_xy98 | refund subscription_77",
		"delete blocks b_17 b_-4 b_9 | delete blocks b_2",
		"Invalid user admin from 10.0.0.1 | Invalid user oracle from 10.0.0.2",
		"session opened for user ada | session opened for user root",
		"login refused user=ada host=alpha | login refused user=bo host=beta",
		"received 200 messages | received 404 messages",
		"error: 5 files are locked | error: 7 files are locked",
		"status of host-7 is slow | status of host-8 is slow",
		"queue depth.......17 | queue depth.......4",
		"3 tests failed, 2 errors | 5 tests failed, 9 errors",
		"磁盘使用率91%，主机host-7 | 磁盘使用率93%，主机host-12",
		"ノード7が停止 | ノード12が停止",
		"диск заполнен на 91% | Диск заполнен на 93%",
		"서버3에서 장애 | 서버12에서 장애",
		"🔥🔥🚨 | 🔥🔥🚨",
		"https://example.com/a | https://example.com/a",
		`hook {"id":"abc","threadId":"x","text":"disk 91% full\n"} | hook {"id": "xyz", "threadId": "y", "text": "disk 100% full"}`,
		`{"text":"障害 🔥"} | {"text":"\u969c\u5bb3 \ud83d\udd25"}`,
	)
}

func TestOtherWordsAreNew(t *testing.T) {
	expect(t, false, defaultDistance,
		"数据库连接超时 | 明天下午开会 | База недоступна | Встреча завтра | 🔥🔥🚨 | 🎉🍰 | القرص ممتلئ | เซิร์ฟเวอร์ล่ม",
		"invoice.paid | invoice.voided | user.add | user.del | com.shop.order.created | com.shop.order.deleted",
		"invoice.v2.created | invoice.v2.deleted",
		"caught java.io.IOException | caught java.lang.NullPointerException",
		"link down on eth0 | link down on wlan0",
		"interface uplink0 flaps | interface mgmt0 flaps",
		"no route for IPv4 | no route for IPv6",
		"panic in handle_read_event.790 | panic in handle_write_event.12",
		"user logs in | user signs in | request for user deleted | request for user created",
		"read/write is slow | input/output is slow",
		"load > 4 | load < 4",
		"https://example.com/a | https://example.com/b | 12345 | 12346",
		`{"cpu":91} | {"disk":91}`,
	)
}

var filling = strings.Repeat("the nightly export of the customer ledger to the archive ran as planned and ", 40)

func TestOrderAndVerdictsAreNewAtAnyDistanceAndLength(t *testing.T) {
	for _, group := range []string{
		"deploy to prod, not staging | deploy to staging, not prod",
		"alpha calls beta | beta calls alpha",
		"backup succeeded | backup failed",
		"job-17-failed | job-17-succeeded",
		"job exited with code 0 | job exited with code 1 | job exited with code -1 | job exited with code 137",
		"exit status 1 | exit status 2",
		"command returned 0 | command returned 1",
		"HTTP 200 | HTTP 503",
		"HTTP200 | HTTP503",
		"tagged exit-code-0 | tagged exit-code-1",
		"tests \x1b[32mPASSED\x1b[0m | tests \x1b[31mFAILED\x1b[0m",
		`"GET /a HTTP/1.1" 200 512 | "GET /a HTTP/1.1" 500 512`,
		"upstream said 502 Bad Gateway | upstream said 400 Bad Gateway",
		"got 502 from upstream | got 504 from upstream",
		"status changed from 200 to 503 | status changed from 200 to 404",
		"error code E1001 | error code E1002 | error code 0x80070005",
		"12 passed, 0 failed | 12 passed, 3 failed",
		"sev1 incident | sev3 incident",
		"healthy=true | healthy=false",
		`{"exit_code":0} | {"exit_code":1}`,
		`{"status":"firing"} | {"status":"resolved"}`,
		"备份成功 | 备份失败",
		"退出码为 0 | 退出码为 1",
		"終了コード: 0 | 終了コード: 1",
		"код выхода 0 | код выхода 1",
		"build ✅ | build ❌",
	} {
		expect(t, false, 64, group)
		expect(t, false, 64, filling+strings.ReplaceAll(group, " | ", ", "+filling+" | "+filling)+", "+filling)
	}
}

func TestAVerdictInNoListIsNewInALongText(t *testing.T) {
	expect(t, false, defaultDistance, filling+"onnistui | "+filling+"epäonnistui")
	huge := strings.Repeat(filling, 20)
	expect(t, false, defaultDistance, huge+"onnistui "+filling+" | "+huge+"epäonnistui "+filling)
}

func TestALargerDistanceForgivesMore(t *testing.T) {
	const text = "the nightly export of the customer ledger to the archive in the basement is running slowly for "
	expect(t, true, 16, text+"sales | "+text+"finance")
	expect(t, false, 16, text+"sales | lunch is ready")
	expect(t, true, 64, text+"sales | lunch is ready")
}

// trigger cuts a payload off as OpenHuman does.
func trigger(payload string) string { return "Composio trigger " + string([]rune(payload)[:512]) }

func TestCutOffEmailsDiffer(t *testing.T) {
	const header = `{"attachment_list":[],"id":"19a%x","label_ids":["INBOX","UNREAD","CATEGORY_PERSONAL"],` +
		`"payload":{"mimeType":"multipart/alternative","headers":[{"name":"Received","value":"by mx with SMTP; spf=pass"}]},`
	var subjects, unseen []string
	for i, subject := range strings.Fields(`invoice lunch contract holiday refund meeting tickets offer receipt party
		renewal parcel survey reminder payroll agenda photos question draft 請求書`) {
		start := fmt.Sprintf(header, i)
		subjects = append(subjects, trigger(start+`"subject":"Your `+subject+`","message_text":"`+filling))
		unseen = append(unseen, trigger(start+strings.Repeat(`"size":1,`, 50)+`"subject":"`+subject))
	}
	expect(t, false, defaultDistance, strings.Join(subjects, " | "), strings.Join(unseen, " | "))
}

func TestACutOffAlertRepeatsWhereverItIsCut(t *testing.T) {
	for _, body := range []string{filling, strings.Repeat(`\u78c1\u76d8\u6ee1 `, 50), strings.Repeat(`a note","next_field":"`, 50)} {
		for pad := range 40 {
			alert := func(percent int) string {
				return trigger(fmt.Sprintf(`{"seq":1%0*d,"title":"disk %d%% full","body":"%s"}`, pad+1, 0, percent, body))
			}
			expect(t, true, defaultDistance, alert(99)+" | "+alert(100))
		}
	}
}

func TestNothingToHash(t *testing.T) {
	for _, text := range []string{"", " \n", "?!", "::", "\xff", `{"":`} {
		if k := Of(text); k != (Kind{}) {
			t.Errorf("Of(%q) = %v", text, k)
		}
	}
}

func TestSimHashIsTheMajorityOfEachBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, features := range []int{0, 1, 2, 254, 255, 256, 1000} {
		var s simHash
		var counts [64]int
		for range features {
			feature := random.Uint64() | 1
			s.add(feature)
			for bit := range counts {
				counts[bit] += int(feature >> bit & 1)
			}
		}
		var want uint64
		for bit, count := range counts {
			if 2*count > features {
				want |= 1 << bit
			}
		}
		if got := s.sum(); got != want {
			t.Errorf("%d features: got %#x, want %#x", features, got, want)
		}
	}
}

const usual = "2026-03-08T02:30:00Z WARN checkout-api on host-7 (10.0.4.17:8443): request to /v2/orders/8812 took 1843 ms, " +
	"above the threshold of 500 ms; upstream answered with status 503 and the retry is scheduled"

func TestASCIICostsNoAllocation(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { Of(usual) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzOf(f *testing.F) {
	f.Add(usual)
	f.Add(`x {"id":"a","t":"\ud83d\udd25\uZZZZ 退出码 1 C:\\a:b...c \u12`)
	f.Fuzz(func(t *testing.T, text string) {
		k := Of(text)
		if again := Of(text); !k.Like(again, 0) {
			t.Errorf("%q does not repeat itself", text)
		}
	})
}

func BenchmarkOf(b *testing.B) {
	fill := func(s string) string { return strings.Repeat(s, 512<<10/len(s)) }
	for _, c := range []struct{ name, text string }{
		{"alert", usual},
		{"prose", filling[:200]},
		{"512KiB/ascii", fill(usual)},
		{"512KiB/chinese", fill("数据库连接超时")},
		{"512KiB/colons", fill("x:1")},
		{"512KiB/numbers", fill("1 x")},
		{"512KiB/marks", "a" + fill("\u0301")},
		{"512KiB/ligatures", fill("\ufdfa")},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				Of(c.text)
			}
		})
	}
}
