package queue

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// ownerRules returns 20 rules of the kinds that owners write. None matches the
// benchmark's traffic, so every event is tried against all of them. Half of them
// are about its source, and have to search its text to find that out.
func ownerRules() []config.Rule {
	var rules []config.Rule
	add := func(when config.Pattern, then config.Action) {
		rules = append(rules, config.Rule{Name: fmt.Sprint("rule ", len(rules)+1), When: when, Then: then})
	}
	for _, phrase := range []string{
		"test order", "chargeback", "sandbox", "gift card", "out of stock", "fraud*review", "newsletter", "wishlist", "price drop", "cve-",
	} {
		add(config.Pattern{"source": {"webhook:*"}, "text": {"*" + phrase + "*"}}, config.ThenDigest)
	}
	for _, sender := range []string{"dependabot*", "renovate*", "*@example.org", "noreply@*"} {
		add(config.Pattern{"sender.id": {sender}}, config.ThenDrop)
	}
	for _, path := range []string{"raw.check_run.conclusion", "raw.workflow_run.conclusion", "raw.deployment_status.state"} {
		add(config.Pattern{"source": {"webhook:github"}, path: {"success", "skipped"}}, config.ThenDigest)
	}
	add(config.Pattern{"raw.total_price": {">= 500"}}, config.ThenActionable)
	add(config.Pattern{"conversation_key": {"incident-*"}}, config.ThenInteractive)
	add(config.Pattern{"source": {"composio:*"}, "kind": {"trigger"}}, config.ThenBackground)
	return rules
}
