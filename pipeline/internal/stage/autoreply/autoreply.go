// Package autoreply ends loops with an answering machine that does not say it is
// one, such as an away notice in a chat or a mailbox that replies to every mail.
//
// A person may well say one thing many times, so sameness alone is not enough.
// The text must also be too long to type that fast, or be a reply to a mail.
package autoreply

import (
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

const (
	// A notice is at least this long. "yes" and "please continue" are a person's.
	noticeBytes = 16
	// A machine answers the agent within answerMS, or repeats itself within repeatMS.
	answerMS = 5_000
	repeatMS = 15_000
	// memoryMS is the pause after which a sender starts afresh.
	memoryMS = 3_600_000
	// slots bounds the state. Two senders that share a slot only delay each other's count.
	slots = 1 << 14
)

// replyPrefixes matches what mail programs put before the subject of a reply,
// once more in each round of a loop.
var replyPrefixes = regexp.MustCompile(`(?i)^(?:(?:re|aw|sv|antw|auto|auto-?reply|automatic reply|out of office)\s?:\s*)+`)

// A Guard remembers what each sender said last, and when the agent last spoke.
type Guard struct {
	streaks *table.Map[streak, *streak] // by sender
	agent   *table.Map[streak, *streak] // by conversation; only a row's expiry matters
}

// A streak is one text that a sender has sent several times in a row.
type streak struct {
	text  uint64 // a hash of the sender and the text
	count uint32
	at    int64
}

func (s *streak) Fields(c *record.Coder) {
	record.Uint(c, &s.text)
	record.Uint(c, &s.count)
	record.Int(c, &s.at)
}

// New returns a guard that has seen nothing.
func New() *Guard { return &Guard{table.NewMap[streak](48), table.NewMap[streak](48)} }

// Tables returns the tables to save.
func (g *Guard) Tables() (streaks, agent table.Table) { return g.streaks, g.agent }

// ObserveAgent notes that the agent has spoken. It runs before the agent's own
// events are dropped.
func (g *Guard) ObserveAgent(f *decide.Facts) decide.Decision {
	if f.Event.Sender.Self {
		g.agent.Put(f.Names.Conversation, streak{}, f.Clock.Now+answerMS)
	}
	return decide.Pass
}

// DigestRepeats sends an automatic reply to the digest once its sender has sent
// it auto_replies.max times in a row. Anything else that they say is heard at once.
func (g *Guard) DigestRepeats(f *decide.Facts) decide.Decision {
	limit, now, slot := f.Policy.Attention.AutoReplies.Max, f.Clock.Now, f.Names.Sender%slots
	text, isMailReply := withoutReplyPrefixes(f.Event.Text)
	if limit == 0 || !isMailReply && (!policy.IsChat(f.Event) || len(text) < noticeBytes) || f.History.Rules.Has(work.Interrupt) {
		g.streaks.Delete(slot)
		return decide.Pass
	}
	next := streak{text: xxh3.HashStringSeed(text, f.Names.Sender), count: 1, at: now}
	if last := g.streaks.Get(slot, now); last != nil && last.text == next.text {
		machinePace := now-last.at <= repeatMS || g.agent.Get(f.Names.Conversation, now) != nil
		if machinePace || isMailReply || last.count > limit {
			next.count = last.count + 1
		}
	}
	g.streaks.Put(slot, next, now+memoryMS)
	if next.count > limit {
		return decide.Digest(event.ReasonHabituated).By(event.RuleAutoReply)
	}
	return decide.Pass
}

func withoutReplyPrefixes(text string) (rest string, found bool) {
	if !strings.Contains(text[:min(len(text), 20)], ":") {
		return text, false // This spares most texts the regular expression.
	}
	prefixes := replyPrefixes.FindString(text)
	return text[len(prefixes):], prefixes != ""
}
