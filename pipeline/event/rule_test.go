package event_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestDescribe(t *testing.T) {
	if sentence, reason := event.RuleSilenced.Describe(); sentence != "A silence sent it to the digest." || reason != event.ReasonNoise {
		t.Errorf("a silence is described as %q, for the reason %q", sentence, reason)
	}
	if sentence, reason := event.Rule("not yet invented").Describe(); sentence != "" || reason != "" {
		t.Errorf("an unknown rule is described as %q, for the reason %q", sentence, reason)
	}
}

func TestAnOwnersRuleIsToldFromABuiltInOne(t *testing.T) {
	if name, ok := event.OwnerRule("green checks").OwnerName(); !ok || name != "green checks" {
		t.Errorf("OwnerName = %q, %t", name, ok)
	}
	if _, ok := event.RuleSilenced.OwnerName(); ok {
		t.Error("a silence is taken for an owner's rule")
	}
}
