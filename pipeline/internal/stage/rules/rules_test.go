package rules_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/rules"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestTheFirstRuleThatMatchesDecides(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Attention.Rules = []config.Rule{
			{Name: "bots", When: config.Pattern{"sender.id": {"dependabot*"}}, Unless: config.Pattern{"text": {"*CVE-*"}}, Then: config.ThenDrop},
			{Name: "security", When: config.Pattern{"text": {"*cve-*", "bump*"}}, Then: config.ThenActionable},
		}
	})
	apply := rules.Apply()
	for e, want := range map[*event.Event]decide.Decision{
		st.Message("Bump a library", st.From("dependabot[bot]")): decide.Drop(event.ReasonSenderDenied).By("rule:bots"),
		st.Message("Fix CVE-2026-1", st.From("dependabot[bot]")): decide.Lane(work.Actionable).By("rule:security"),
		st.Message("hello"): decide.Pass,
	} {
		st.Equal(t, e.Text, apply(st.Facts(p, e, 0)), want)
	}
}
