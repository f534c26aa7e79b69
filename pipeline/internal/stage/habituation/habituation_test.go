package habituation_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/habituation"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
)

func score(h *habituation.Habits, p *policy.Policy, e *event.Event, rules work.Rules, wall int64) *work.History {
	f := st.Facts(p, e, wall)
	f.History.Rules, f.Terms.Base = rules, 25
	decide.Score([]decide.Decider{h.LowerRepeats}, f)
	return f.History
}

func restart(t *testing.T, h *habituation.Habits) *habituation.Habits {
	loaded := habituation.New()
	st.Restart(t, st.Tables(h.Table()), st.Tables(loaded.Table()))
	return loaded
}

func alert(text string) *event.Event { return st.Message(text, st.Kind(event.KindNotification)) }

func window(t testing.TB, size uint32, ms uint64) *policy.Policy {
	return st.Policy(t, func(c *config.Config) {
		c.Pipeline.Salience.Habituation.Window, c.Pipeline.Salience.Habituation.WindowMS = size, ms
	})
}

func TestEachRepeatLowersTheScore(t *testing.T) {
	s, p := habituation.New(), st.Policy(t)
	for repeats, want := range []int{25, 15, 9, 5} {
		v := score(s, p, alert(fmt.Sprint("disk full on host-", repeats)), 0, 0)
		st.Equal(t, "score and repeats", []int{v.Score(), v.Repeats()}, []int{want, repeats})
	}
	s = restart(t, s)
	st.Equal(t, "repeats after a restart", score(s, p, alert("disk full on host-9"), 0, 0).Repeats(), 4)
	st.Equal(t, "repeats in another source", score(s, p, st.Message("disk full on host-9", st.Source("web:a")), 0, 0).Repeats(), 0)
}

func TestWhatAPersonSaysToTheAgentNeverHabituates(t *testing.T) {
	p := st.Policy(t)
	for name, c := range map[string]struct {
		e       *event.Event
		rules   work.Rules
		repeats int
	}{
		"direct":            {st.Message("hello", st.Direct), 0, 0},
		"a mention":         {st.Message("hello", st.Kind(event.KindMention)), 0, 0},
		"a follow-up":       {st.Message("hello"), work.FollowUp, 0},
		"part of a burst":   {st.Message("hello"), work.Burst, 0},
		"no words":          {alert(" "), 0, 0},
		"direct from a bot": {st.Message("hello", st.Direct, st.Bot), 0, 1},
	} {
		s := habituation.New()
		score(s, p, c.e, c.rules, 0)
		st.Equal(t, name, score(s, p, c.e, c.rules, 0).Repeats(), c.repeats)
	}
}

// The model keeps every occurrence of the kinds met last. The scorer merges
// some once a kind has many, so it may then count fewer, but never more.
func TestAgreesWithAModel(t *testing.T) {
	nouns := []string{"disk", "cache", "queue", "router", "ledger", "mailer", "camera", "heater", "printer", "socket", "tunnel", "vault"}
	for _, size := range []int{1, 3, 8, 9, 64} {
		const windowMS = 100
		random, s, p := st.Random(uint64(size)), habituation.New(), window(t, uint32(size), windowMS)
		var recent []string
		times, merged := map[string][]int64{}, map[string]bool{}
		var now int64
		for range 600 {
			now += random.Int64N([]int64{2, 6, 6, 20}[random.IntN(4)])
			noun := nouns[random.IntN(1+random.IntN(len(nouns)))]
			times[noun] = slices.DeleteFunc(times[noun], func(at int64) bool { return now-at >= windowMS })
			want := len(times[noun])
			merged[noun] = want > 8 || merged[noun] && want > 0
			if got := score(s, p, alert(noun+" is busy"), 0, now).Repeats(); got > want || got < want && !merged[noun] || got == 0 && want > 8 {
				t.Fatalf("window %d, at %d: %s has %d repeats, want %d", size, now, noun, got, want)
			}
			times[noun] = append(times[noun], now)
			recent = append(slices.DeleteFunc(recent, func(other string) bool { return other == noun }), noun)
			if len(recent) > size {
				times[recent[0]], recent = nil, recent[1:]
			}
		}
	}
}

func TestFormat(t *testing.T) {
	s := habituation.New()
	f := st.Facts(window(t, 1, 100), alert("disk full"), 0)
	f.Names.Source, f.Clock = 9, work.Clock{Now: 5}
	s.LowerRepeats(f)
	kind := kinds.Of("disk full")
	st.Format(t, st.Rows(t, st.Tables(s.Table())...), fmt.Sprintf("1b 0009c3 69 91 cf%016x cf%016x 01 91 05 01", kind.Print, kind.Key))
}

func FuzzHabits(f *testing.F) {
	p, seed := window(f, 10, 1e6), habituation.New()
	for _, text := range []string{"disk full", "disk full", "backup failed"} {
		score(seed, p, alert(text), 0, 0)
	}
	f.Add(st.Rows(f, st.Tables(seed.Table())...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		if s := habituation.New(); st.LoadRows(t, plain, st.Tables(s.Table())...) {
			for _, text := range []string{"disk full", "something new"} {
				if v := score(s, p, alert(text), 0, 0); v.Score() < 0 || v.Score() > 25 {
					t.Errorf("%s scores %d", text, v.Score())
				}
			}
			restart(t, s) // what it saves can be loaded again
		}
	})
}

func TestFirstAlarmLetsInOnlyTheFirstOfAKindWithAKeyword(t *testing.T) {
	s, p := habituation.New(), st.Policy(t)
	score(s, p, alert("backup failed"), 0, 0)
	for _, step := range []struct {
		text               string
		room, asked, first bool
	}{
		{"disk is fine", true, false, false},
		{"backup failed", true, false, false},
		{"payment 1 failed", false, true, false},
		{"payment 2 failed", true, true, true},
		{"payment 3 failed", true, false, false},
	} {
		e, asked := alert(step.text), false
		first := s.FirstAlarm(st.Facts(p, e, 0), func() bool { asked = true; return step.room })
		st.Equal(t, step.text, []bool{asked, first}, []bool{step.asked, step.first})
	}
	st.Equal(t, "repeats of the alarm when it is scored", score(s, p, alert("payment 2 failed"), 0, 0).Repeats(), 0)
}
