package event

// Rule names a rule beyond contract 0.1 that acted on an event. Later releases
// may add more.
type Rule string

// The rules.
const (
	RuleKeyword    Rule = "keyword"     // its text holds a keyword
	RuleBurst      Rule = "burst"       // it joined its sender's open burst
	RuleAlbum      Rule = "album"       // it went with the rest of its album
	RuleEdited     Rule = "edited"      // an edit changed it while it waited
	RuleAbsorbed   Rule = "absorbed"    // it is an edit or delete that was applied to its target
	RuleBotTurns   Rule = "bot_turns"   // bots had too many turns since a person spoke
	RuleReserve    Rule = "reserve"     // it passed a rate limit as the first of its kind
	RuleInterrupt  Rule = "interrupt"   // it is an interrupt command
	RuleFollowUp   Rule = "follow_up"   // its sender was talking with the agent
	RuleQuietHours Rule = "quiet_hours" // quiet hours held its lane
	RuleSilenced   Rule = "silenced"    // a silence sent it to the digest
	RuleRedriven   Rule = "redriven"    // it was dead, and was redriven
	RuleUnreadable Rule = "unreadable"  // what was stored of it is damaged
	RuleInhibited  Rule = "inhibited"   // an alert that inhibits it was firing
	RuleBudget     Rule = "budget"      // the daily budget had no room for its turn
	RuleAutoReply  Rule = "auto_reply"  // its sender keeps sending it, as a machine does
	RuleUnchanged  Rule = "unchanged"   // it is an edit that changes nothing
	RuleErased     Rule = "erased"      // an operator erased its sender or conversation
)

// The rules of importance and of news. The first six explain the importance term of a score.
const (
	RuleCritical      Rule = "critical"       // it reports something critical
	RuleFailure       Rule = "failure"        // it reports a failure
	RuleWarning       Rule = "warning"        // it warns of something
	RuleRequest       Rule = "request"        // it asks the reader for something
	RuleRoutine       Rule = "routine"        // it reports a success or a small matter
	RuleBulk          Rule = "bulk"           // it is bulk mail
	RuleNewSubject    Rule = "new_subject"    // a known kind of alert has a new host or other subject
	RuleEscalated     Rule = "escalated"      // its alert's severity has risen
	RuleJump          Rule = "jump"           // a figure in it has jumped
	RuleRecovered     Rule = "recovered"      // it ends an alert
	RuleReturned      Rule = "returned"       // its alert is back after a recovery
	RuleReminder      Rule = "reminder"       // its alert is still firing
	RuleFlapping      Rule = "flapping"       // its alert has begun to flap
	RuleStillFlapping Rule = "still_flapping" // its alert is known to be flapping
	RuleStillFiring   Rule = "still_firing"   // its alert is known, and has not changed
	RuleOtherCustomer Rule = "other_customer" // its repeats were about other customers
	RuleAllowance     Rule = "allowance"      // its source had no ordinary turns left
	RuleFlood         Rule = "flood"          // it passed a rate limit for its importance
	RuleLearned       Rule = "learned"        // feedback about events like it changed its score
	RuleStorm         Rule = "storm"          // it shares a turn with other news of its source
	RuleBotReport     Rule = "bot_report"     // it is a bot's report, and bots had too many turns
	RuleGroupChanged  Rule = "group_changed"  // it is a group of alerts, and its turn shows those that changed
)

// Describe returns a sentence that says what the rule did to an event, or "" if
// the score's terms say it. If the rule acts under a reason of the contract, it
// also returns that reason, whose usual meaning the sentence replaces. The
// wording may change.
func (r Rule) Describe() (sentence string, reason Reason) {
	d := descriptions[r]
	return d.sentence, d.reason
}

var descriptions = map[Rule]struct {
	sentence string
	reason   Reason
}{
	RuleBurst:      {sentence: "It joined what its sender had just said to the agent."},
	RuleAlbum:      {sentence: "It went with the rest of its album."},
	RuleEdited:     {sentence: "Its author edited it while it waited."},
	RuleAbsorbed:   {sentence: "It was applied to its target."},
	RuleReserve:    {sentence: "Its gate.rate_limits were used up, and the reserve let it pass."},
	RuleInterrupt:  {sentence: "It is an interrupt command, which waits for nothing."},
	RuleFollowUp:   {sentence: "Its sender was talking with the agent."},
	RuleRedriven:   {sentence: "It was dead, and was redriven."},
	RuleBotTurns:   {"Bots have had bot_turns.max turns here since a person last spoke.", ReasonBotLoop},
	RuleBotReport:  {"Bots have had bot_turns.max turns here since a person last spoke, so this report went to the digest.", ReasonRateLimited},
	RuleQuietHours: {"Quiet hours held its lane.", ReasonScheduledCadence},
	RuleSilenced:   {"A silence sent it to the digest.", ReasonNoise},
	RuleUnreadable: {"What was stored of it is damaged.", ReasonMaxAttempts},
	RuleInhibited:  {"An alert that inhibits it was firing, so it went to the digest.", ReasonNoise},
	RuleBudget:     {"The daily budget had no room for its turn, so it went to the digest.", ReasonOverBudget},
	RuleAutoReply:  {"Its sender has sent this text auto_replies.max times in a row, as a machine does, so it went to the digest.", ReasonHabituated},
	RuleErased:     {"An operator erased it.", ReasonRetracted},
	RuleUnchanged:  {"It is an edit that changes nothing in what the agent was given.", ReasonUnaddressed},

	RuleCritical:      {sentence: "It reports something critical."},
	RuleFailure:       {sentence: "It reports a failure."},
	RuleWarning:       {sentence: "It warns of something."},
	RuleRequest:       {sentence: "It asks the reader for something."},
	RuleRoutine:       {sentence: "It reports a success or a small matter."},
	RuleBulk:          {sentence: "It has the signs of bulk mail."},
	RuleNewSubject:    {sentence: "It is a known kind of alert, about a new subject."},
	RuleEscalated:     {sentence: "Its alert's severity has risen."},
	RuleJump:          {sentence: "A figure in it has jumped."},
	RuleRecovered:     {sentence: "It ends an alert that was firing."},
	RuleReturned:      {sentence: "Its alert is back after a recovery."},
	RuleReminder:      {sentence: "It is a reminder that its alert is still firing."},
	RuleFlapping:      {sentence: "Its alert keeps changing, so further changes go to the digest until it settles."},
	RuleStillFlapping: {"Its alert is known to be flapping, so it went to the digest.", ReasonHabituated},
	RuleStillFiring:   {"Its alert has been told and has not changed, so it went to the digest.", ReasonHabituated},
	RuleGroupChanged:  {sentence: "It lists a group of alerts, and its turn leaves out those that are known and unchanged."},
	RuleOtherCustomer: {sentence: "The events like it were about other customers, orders or tickets."},
	RuleAllowance:     {"Its source had used up its allowance of ordinary turns, so it went to the digest.", ReasonOverBudget},
	RuleFlood:         {sentence: "Its gate.rate_limits were used up, and it passed for its importance."},
	RuleStorm:         {"It waited to share a turn with other news of its source.", ReasonScheduledCadence},
}
