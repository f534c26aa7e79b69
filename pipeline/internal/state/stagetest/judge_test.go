package stagetest

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
)

func TestSaysGivesTheReasonAndThenTheRules(t *testing.T) {
	f := Facts(Policy(t), Trigger("", Self, Elsewhere, Source("other")), 0)
	Equal(t, "the event", []any{f.Event.Kind, f.Event.Sender.Self, f.Event.Conversation, f.Event.Source}, []any{event.KindTrigger, true, "elsewhere", "other"})
	Equal(t, "a pass", Says(f, decide.Pass), "")
	Equal(t, "a digest", Says(f, decide.Digest(event.ReasonNoise).By(event.RuleSilenced)), "noise silenced")
}

func TestRestartingKeepsWhatEachStageSaved(t *testing.T) {
	next, rate := Restarting(t, bucket.New), bucket.Rate{Capacity: 2}
	Equal(t, "three tokens of two", []bool{next().Take(1, rate, 0), next().Take(1, rate, 0), next().Take(1, rate, 0)}, []bool{true, true, false})
}
