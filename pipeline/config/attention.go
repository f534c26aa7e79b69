package config

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// Attention is attention.json: the settings beyond contract 0.1. Each comment
// gives the default.
type Attention struct {
	Version uint32 `json:"version"`
	// TimeZone is the IANA zone of cron cadences, quiet hours and the budget's day. "UTC".
	TimeZone    string       `json:"time_zone"`
	Importance  Importance   `json:"importance"`
	Alerts      Alerts       `json:"alerts"`
	Allowance   Allowance    `json:"allowance"`
	Flood       Flood        `json:"flood"`
	Bursts      Bursts       `json:"bursts"`
	Context     Context      `json:"context"`
	BotTurns    BotTurns     `json:"bot_turns"`
	AutoReplies AutoReplies  `json:"auto_replies"`
	Reserve     Reserve      `json:"reserve"`
	Interrupts  Interrupts   `json:"interrupts"`
	FollowUps   FollowUps    `json:"follow_ups"`
	QuietHours  []QuietHours `json:"quiet_hours,omitempty"`
	Delivery    Delivery     `json:"delivery"`
	Journal     Journal      `json:"journal"`
	Limits      Limits       `json:"limits"`
	// Rules are the owner's own decisions, in order, and Inhibit the alerts that
	// quiet others. There are none by default.
	Rules   []Rule       `json:"rules,omitempty"`
	Inhibit []Inhibition `json:"inhibit,omitempty"`
	Budget  DailyBudget  `json:"budget"`
	// Composio maps the data of Composio triggers. The first match wins.
	Composio []Mapping `json:"composio,omitempty"`
}

// DailyBudget caps what the agent is given in a day, but for people's messages and
// critical alerts. Zero, the default, is no cap.
type DailyBudget struct {
	TurnsPerDay  uint64 `json:"turns_per_day"`
	TokensPerDay uint64 `json:"tokens_per_day"` // as estimated for the turns' summaries
}

// Bursts keeps the parts of one thought together.
type Bursts struct {
	// Enabled lets a sender's unaddressed parts join their open burst. True.
	Enabled bool `json:"enabled"`
	// AlbumWaitMS is how long an album waits for its next item. 1000.
	AlbumWaitMS uint64 `json:"album_wait_ms"`
}

// Context configures ambient context.
type Context struct {
	// MaxAgeMS is how long context is kept, and how long an edit or delete waits
	// for a target that has not arrived. One hour.
	MaxAgeMS uint64 `json:"max_age_ms"`
}

// BotTurns ends slow loops between bots.
type BotTurns struct {
	// Max is the number of chat turns that bots get in a conversation before a
	// person has to speak. Zero is unlimited. 5.
	Max uint32 `json:"max"`
	// ResetMS is the silence of bots after which they start afresh. Six hours.
	ResetMS uint64 `json:"reset_ms"`
}

// AutoReplies ends loops with away notices and mailboxes that answer by themselves.
type AutoReplies struct {
	// Max is how many times in a row a sender's automatic reply gets a turn. Zero
	// is unlimited. 10.
	Max uint32 `json:"max"`
}

// Reserve is a source's token bucket for important events, each the first of its
// kind, that meet an exhausted rate limit.
type Reserve struct {
	Capacity      uint32 `json:"capacity"`        // zero is no reserve; 3
	RefillPerHour uint32 `json:"refill_per_hour"` // 12
}

// Interrupts lists the commands that overtake a running turn.
type Interrupts struct {
	Commands []string `json:"commands"` // "/stop", "/cancel", "/approve" and "/deny"
}

// FollowUps lets the agent follow a group conversation without being named.
type FollowUps struct {
	Enabled bool `json:"enabled"` // false
	// WindowMS is how long after an exchange the talk lapses. Three minutes.
	WindowMS uint64 `json:"window_ms"`
}

// QuietHours holds lanes from one local time to another, which may be on the
// next day.
type QuietHours struct {
	From  string       `json:"from"` // "22:00"
	To    string       `json:"to"`   // "07:00"
	Lanes []event.Lane `json:"lanes"`
	// Days lists the days on which the hours start, "mon" to "sun". Every day.
	Days []string `json:"days,omitempty"`
}

// Delivery configures waiting for the agent.
type Delivery struct {
	// GiveUpAfterMS is how long a turn waits for an agent that is busy or down before it
	// becomes a dead letter. Only the time for which a pipeline runs counts. Three days.
	GiveUpAfterMS uint64 `json:"give_up_after_ms"`
}

// Journal configures the journal, if one is kept.
type Journal struct {
	// MaxAgeMS is how long a line stays in it. Seven days.
	MaxAgeMS uint64 `json:"max_age_ms"`
}

// Limits bounds what a pipeline keeps.
type Limits struct {
	BacklogEvents    uint64 `json:"backlog_events"`    // five million
	BacklogBytes     uint64 `json:"backlog_bytes"`     // 4 GiB
	RememberedEvents uint64 `json:"remembered_events"` // five million
}
