package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestAnInvalidConfigurationIsRefused(t *testing.T) {
	cfg := config.Default()
	cfg.Pipeline.Lanes.Background.Cadence = new(config.Cadence("hourly"))
	if _, err := policy.New(cfg); err == nil || !strings.Contains(err.Error(), "lanes.background.cadence") {
		t.Errorf("New = %v", err)
	}
}

func TestAPolicySharesNothingWithItsConfiguration(t *testing.T) {
	cfg := config.Default()
	p, err := policy.New(cfg)
	st.Must(t, err)
	cfg.Pipeline.Lanes.Background.Budget.MaxTurns = 1
	st.Equal(t, "max_turns", p.Lane(work.Background).Cadence.Budget.MaxTurns, 20)
}

func TestTheFirstSourceEntryThatMatchesWins(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Sources = []config.Source{
			{Match: "a:1", Ack: config.AckAfterTurn, Weight: 1, Budget: c.Pipeline.Lanes.Background.Budget},
			{Match: "a:*", Ack: config.AckAfterIngest, Weight: -2, Cadence: new(config.Cadence("instant")),
				Coalesce: &config.SourceCoalesce{DebounceMS: new(uint64(0)), MaxEvents: new(uint32(3))}},
			{Match: "a:2", Ack: config.AckAfterIngest, Weight: 3},
			{Match: "b", Ack: config.AckAfterDispatch, Coalesce: &config.SourceCoalesce{MaxWaitMS: new(uint64(4))}},
		}
	})
	for name, want := range map[string]string{ // weight, ack later, debounce, max wait, max events, own cadence
		"a:1":  "1 true 1500 10000 0 false",
		"a:10": "-2 false 0 10000 3 true",
		"a:2":  "-2 false 0 10000 3 true",
		"b":    "0 true 1500 4 0 false",
		"A:1":  "0 false 1500 10000 0 false",
	} {
		s := p.Source(name)
		st.Equal(t, name, fmt.Sprint(s.Weight, s.AckLater, s.DebounceMS, s.MaxWaitMS, s.MaxEvents, s.Cadence != nil), want)
	}
}

func TestLanesTakeTheirLimitsFromTheirQueues(t *testing.T) {
	p := st.Policy(t)
	for slot, want := range []string{
		"teq.lane.interactive 8 5 120000", "teq.lane.actionable 4 5 120000", "teq.lane.background 2 5 120000",
		"teq.lane.digest 1 5 300000", "teq.lane.interactive 64 5 120000",
	} {
		l := p.Lane(work.Lane(slot))
		st.Equal(t, "the lane", fmt.Sprint(l.Queue, " ", l.Concurrency, l.MaxAttempts, l.VisibilityMS), want)
	}
}

func TestADuplicateIsRefusedForTheLongerOfTwoTimes(t *testing.T) {
	const window = 2_592_000_000
	for _, ttl := range []int64{5, window + 5} {
		p := st.Policy(t, func(c *config.Config) { c.Pipeline.Ingress.TombstoneTTLMS = uint64(ttl) })
		st.Equal(t, "outcome and dedupe times", [2]int64{p.OutcomeMS, p.DedupeMS}, [2]int64{ttl, max(ttl, window)})
	}
}

func TestACadenceKeepsItsKeyAndChangesItsVersionWithItsSchedule(t *testing.T) {
	shipped := st.Policy(t)
	old := shipped.Lane(work.Background).Cadence
	// Waiting entries store these hashes.
	st.Equal(t, "the hashes", fmt.Sprintf("%x %x %x", old.Key, old.Version, shipped.Source("webhook:a").Cadence.Key),
		"65d939072cc5605c 51d783baf5125df9 7863cba5d9128df1")
	for _, c := range []struct {
		cadence config.Cadence
		zone    string
		same    bool
		tick    int64
	}{
		{" every(10m) ", "UTC", true, 10 * st.Minute},
		{"every(1h)", "UTC", false, st.Hour},
		{"cron(0 10 * * *)", "Asia/Tokyo", false, st.Hour},
	} {
		p := st.Policy(t, func(cfg *config.Config) {
			cfg.Pipeline.Lanes.Background.Cadence, cfg.Attention.TimeZone = &c.cadence, c.zone
		})
		tick, _ := p.Tick(p.Cadence(old.Key), 0)
		st.Equal(t, string(c.cadence), []any{p.Cadence(old.Key).Version == old.Version, tick}, []any{c.same, c.tick})
	}
}

func TestQuietHoursHoldTheLanesNamedButNoInterrupt(t *testing.T) {
	p := st.Policy(t, st.Night(event.LaneInteractive), func(c *config.Config) { c.Attention.TimeZone = "Asia/Tokyo" })
	const tenAtNight = 13 * st.Hour
	for slot := range work.Slots {
		until, quiet := p.Quiet(slot, tenAtNight)
		if quiet != (slot == work.Interactive || slot == work.RedrivenSlot) || quiet && until != tenAtNight+9*st.Hour {
			t.Errorf("Quiet(%d) = %d, %t", slot, until, quiet)
		}
	}
	_, quiet := p.Quiet(work.Interactive, tenAtNight-1)
	st.Equal(t, "quiet just before", quiet, false)
}

func TestSenderLists(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Gate.DenySenders = []string{"ana", "irc/bo", "chat/users/7", "c*", "w*/D*", "Eve <eve@x.example>", "*@y.example"}
	})
	for who, want := range map[[2]string]bool{
		{"irc", "ana"}: true, {"web", "ana"}: true, {"irc", "bo"}: true, {"chat", "users/7"}: true,
		{"web", "bo"}: false, {"irc", "Ana"}: false, {"chat/users", "7"}: false, {"web", "irc/bo"}: false,
		{"irc", "Cy"}: true, {"web", "di"}: true, {"irc", "di"}: false,
		{"mail", "EVE@x.example"}: true, {"mail", "Gil <gil@y.example>"}: true, {"mail", "eve@x.example <hal@z.example>"}: false,
	} {
		st.Equal(t, fmt.Sprint(who), p.Denied.Has(&event.Event{Source: who[0], Sender: event.Sender{ID: who[1]}}), want)
	}
}

func TestMatchesSender(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"ana", "ana"}: true, {"ana", "Ana"}: false, {"an*", "Ana"}: true, {"ada@x.example", "Ada <Ada@x.example>"}: true, {"ada@x.example", "ada"}: false,
	} {
		st.Equal(t, fmt.Sprint(pair), policy.MatchesSender(pair[0], pair[1]), want)
	}
}

func TestRulesAreCompiledUnderTheirNamesInOutcomes(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Attention.Rules = []config.Rule{{Name: "a", When: config.Pattern{}, Then: config.ThenDrop}}
		c.Attention.Inhibit = []config.Inhibition{{Name: "b", While: config.Pattern{}, When: config.Pattern{}, Equal: []string{"source"}, ForMS: 5}}
	})
	rule, inhibition := p.Rules[0], p.Inhibitions[0]
	st.Equal(t, "the two", fmt.Sprintln(rule.Name, rule.Then, inhibition.Name, len(inhibition.Equal), inhibition.ForMS), "rule:a drop rule:b 1 5\n")
}

func TestWhatAnEventIs(t *testing.T) {
	for want, events := range map[[3]bool][]event.Event{ // chat, from a person, addressed
		{true, true, false}:   {{Kind: "message"}, {Kind: "reaction", Direct: true}},
		{true, true, true}:    {{Kind: "mention"}, {Kind: "reply", Addressed: true}},
		{true, false, false}:  {{Kind: "message", Sender: event.Sender{Bot: true}}, {Kind: "message", Sender: event.Sender{Self: true}}},
		{false, false, false}: {{Kind: "trigger"}, {Kind: "notification"}},
	} {
		for _, e := range events {
			st.Equal(t, fmt.Sprint(e), [3]bool{policy.IsChat(&e), policy.IsPerson(&e), policy.IsAddressed(&e)}, want)
		}
	}
}
