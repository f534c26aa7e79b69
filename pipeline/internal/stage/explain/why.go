package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var whyReason = map[event.Reason]string{
	event.ReasonDuplicate:        "This event, or a copy of it under another id, was accepted before.",
	event.ReasonInvalidEnvelope:  "Its event_id, source, conversation_key, sender.id or thread_key is empty or too long, or it is past a limit.",
	event.ReasonSelfEcho:         "The agent itself sent it.",
	event.ReasonSenderDenied:     "Its sender is in gate.deny_senders.",
	event.ReasonSenderNotAllowed: "Its sender is not in gate.allow_senders.",
	event.ReasonDirectDisabled:   "It is a direct message, and gate.direct_messages is false.",
	event.ReasonGroupsDisabled:   "It is not a direct message, and gate.groups is false.",
	event.ReasonBotLoop:          "Its sender is a bot that is over gate.bot_loop.",
	event.ReasonRetracted:        "Its author deleted the message before it was delivered.",
	event.ReasonUnaddressed:      "It was said in a group and not to the agent, so it is context for that thread's next turn.",
	event.ReasonHostRejected:     "The host rejected its turn.",
	event.ReasonMaxAttempts:      "Its turn was given up on before the host accepted it.",
	event.ReasonRateLimited:      "It was over gate.rate_limits, so it went to the digest.",
	event.ReasonHabituated:       "It is like earlier events of its source, which lowered its score, so it went to the digest.",
	event.ReasonNoise:            "It was not salient enough for a lane, so it went to the digest.",
	event.ReasonLaneOverflow:     "Its lane was at max_backlog, so it went to the digest.",
	event.ReasonScheduledCadence: "It had to wait for a tick of its cadence.",
	event.ReasonOverBudget:       "More turns were due at once than its cadence's budget lets through.",
	event.ReasonRetryRequested:   "Its turn had to be offered again, because the host was busy or a call failed.",
}

var whyPlace = map[event.Place]string{
	event.PlaceIngress:  "It is stored, and waits for a running pipeline to gate it.",
	event.PlaceBuffer:   "It waits in case its sender has more to say.",
	event.PlaceClassify: "It waits for the host to classify it, or an earlier event of its thread.",
	event.PlaceCadence:  "It waits for its cadence to release it.",
	event.PlaceDigest:   "It waits for the next digest.",
	event.PlaceLane:     "Its turn waits to go to the host.",
	event.PlaceHost:     "The host is working on its turn.",
}

func whyLearned(points int, labels uint32) string {
	if labels == 1 {
		return fmt.Sprintf("What was learned from 1 label of its source counts %+d.", points)
	}
	return fmt.Sprintf("What was learned from %d labels of its source counts %+d.", labels, points)
}

// Why tells an explanation in sentences, in the order in which things happened.
func Why(x event.Explanation) string {
	o := x.Outcome
	var sentences []string
	reasons := slices.Clone(o.Deferred)
	if !slices.Contains(reasons, o.Reason) {
		reasons = append(reasons, o.Reason)
	}
	replaced := map[event.Reason]string{}
	for _, rule := range o.Rules {
		if name, ok := rule.OwnerName(); ok {
			// An owner's rule borrows a reason of the contract, whose usual sentence would mislead.
			sentences = append(sentences, fmt.Sprintf("The owner's rule %q decided where it goes.", name))
			replaced[event.ReasonSenderDenied] = "It was dropped."
			replaced[event.ReasonUnaddressed] = "It is context for its thread's next turn."
			replaced[event.ReasonNoise] = cmp.Or(replaced[event.ReasonNoise], "It went to the digest.")
		} else if sentence, reason := rule.Describe(); slices.Contains(reasons, reason) {
			replaced[reason] = sentence
		} else if sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	if x.Terms != nil && x.Labels > 0 {
		sentences = append(sentences, whyLearned(x.Terms.Learned, x.Labels))
	}
	if o.Score != nil {
		sentences = append(sentences, fmt.Sprintf("It scored %d.", *o.Score))
	}
	if x.Class != "" {
		sentences = append(sentences, fmt.Sprintf("The host classified it as %s.", x.Class))
	}
	for _, reason := range reasons {
		if sentence := cmp.Or(replaced[reason], whyReason[reason]); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	if o.Reason == event.ReasonTurn {
		sentences = append(sentences, fmt.Sprintf("The host accepted it on the %s lane.", o.Lane))
	}
	if x.Waiting != nil {
		sentences = append(sentences, whyPlace[x.Waiting.Place])
	}
	return strings.Join(sentences, " ")
}
