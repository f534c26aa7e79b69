package keywords

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		keyword string
		yes, no []string
	}{
		{"down", []string{"db is DOWN!", "db_down", "link-down", "ＤＯＷＮ", "🔥down", "\x1b[1;31mdown", `hook {"text":"db\ndown`}, []string{"markdown", "download", "down2", ""}},
		{"decision", []string{"今日のdecisionについて", "two decisions"}, []string{"indecision"}},
		{"障害", []string{"本番で障害発生"}, []string{"故障", "障子の害"}},
		{"エラー", []string{"ｴﾗｰが出た"}, []string{"エラ"}},
		{"장애", []string{"서버 장애가 발생"}, []string{"장소"}},
		{"СБОЙ", []string{"Сбой!"}, []string{"сбойный"}},
		{"خطأ", []string{"حدث خطأ هنا"}, []string{"خط"}},
		{"straße", []string{"STRASSE"}, []string{"strass"}},
		{"crash", []string{"3 crashes"}, []string{"crashing"}},
		{"anomaly", []string{"anomalies"}, []string{"anomal"}},
		{"crisis", []string{"crises"}, []string{"crisiss"}},
		{"plan", []string{"plans"}, []string{"planes"}},
		{"a", []string{"plan A"}, []string{"as"}},
		{"P1", []string{"[p1] disk"}, []string{"p10"}},
		{"payment failed", []string{"payment_failed", "Payments\n failed", "payment payment failed"}, []string{"payment", "failed payment", "payment has failed"}},
		{"on-call", []string{"who is on call?"}, []string{"on calling"}},
		{"c++", []string{"C++ build"}, []string{"vitamin c"}},
		{"#incident", []string{"see #Incident"}, []string{"an incident"}},
		{"🚨", []string{"look🚨now"}, []string{"🔥"}},
		{"⚠️", []string{"⚠ hot"}, []string{"hot"}},
		{"!!!", []string{"now！！！"}, []string{"now!"}},
		{" ", nil, []string{"any text"}},
	} {
		set := New([]string{"dummy", c.keyword})
		for want, texts := range map[bool][]string{true: c.yes, false: c.no} {
			for _, text := range texts {
				if set.Match(text) != want {
					t.Errorf("%q in %q: want %t", c.keyword, text, want)
				}
			}
		}
	}
}

func TestNoKeywordsMatchNothing(t *testing.T) {
	if New(nil).Match("down") || (*Set)(nil).Match("down") {
		t.Error("matched")
	}
}

func TestTheEndOfALongTextCounts(t *testing.T) {
	if !New([]string{"down"}).Match(strings.Repeat("fine ", 100_000) + "down") {
		t.Error("no match")
	}
}

var (
	usual   = New([]string{"urgent", "asap", "down", "outage", "failed", "error", "deadline", "decision", "on call"})
	routine = strings.Repeat("The nightly export of 1,204 orders is done, ", 5)[:200]
)

func TestASCIICostsNoAllocation(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { usual.Match(routine) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("c++ 障害")
	f.Fuzz(func(t *testing.T, keyword string) {
		keyword += " x"
		if !New([]string{keyword}).Match("so " + keyword + " now") {
			t.Errorf("%q is not found in a text that holds it", keyword)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	for b.Loop() {
		usual.Match(routine)
	}
}
