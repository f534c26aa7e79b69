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
	RuleAutoReply  Rule = "auto_reply"  // its sender keeps sending it, as a machine does
	RuleUnchanged  Rule = "unchanged"   // it is an edit that changes nothing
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
	RuleQuietHours: {"Quiet hours held its lane.", ReasonScheduledCadence},
	RuleSilenced:   {"A silence sent it to the digest.", ReasonNoise},
	RuleUnreadable: {"What was stored of it is damaged.", ReasonMaxAttempts},
	RuleInhibited:  {"An alert that inhibits it was firing, so it went to the digest.", ReasonNoise},
	RuleAutoReply:  {"Its sender has sent this text auto_replies.max times in a row, as a machine does, so it went to the digest.", ReasonHabituated},
	RuleUnchanged:  {"It is an edit that changes nothing in what the agent was given.", ReasonUnaddressed},
}
