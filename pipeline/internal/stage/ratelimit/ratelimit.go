// Package ratelimit sends a flood to the digest, and keeps a small reserve for
// the events in it that must not wait.
package ratelimit

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A FirstAlarm reports whether an event is an alarm, and the first of its kind,
// and if so whether admit lets it in.
type FirstAlarm func(f *decide.Facts, admit func() bool) bool

// longBursts is what each person may add, past the rate limits, to requests that
// they have begun. Forwarding 100 messages, Telegram's most, is one request and one
// turn. A flood that keeps going uses this up.
var longBursts = bucket.Rate{Capacity: 100, PerHour: 300}

// A Limiter holds the token buckets of senders, conversations and sources.
type Limiter struct {
	limits     bucket.Buckets
	reserves   bucket.Buckets // by source for alarms, and by sender for interrupts
	firstAlarm FirstAlarm
}

// New returns a limiter whose buckets are all full.
func New(firstAlarm FirstAlarm) *Limiter {
	return &Limiter{limits: bucket.New(), reserves: bucket.New(), firstAlarm: firstAlarm}
}

// Tables returns the tables to save.
func (l *Limiter) Tables() (limits, reserves table.Table) {
	return l.limits.Table(), l.reserves.Table()
}

// DigestExcess takes a token from each rate limit that has one, and sends the event
// to the digest if any had none. An interrupt or a first alarm draws on the reserve.
func (l *Limiter) DigestExcess(f *decide.Facts) decide.Decision {
	now := f.Clock.Now
	limited := anyLimit(f, func(key uint64, rate bucket.Rate) bool { return !l.limits.Take(key, rate, now) })
	if limited && f.InBurst && policy.IsPerson(f.Event) && l.limits.Take(work.Pair(f.Names.Sender, 1), longBursts, now) {
		return decide.Pass
	}
	reserved := limited && f.History.Rules.Has(work.Interrupt) && l.takeReserve(f, f.Names.Sender)
	// An alarm that takes the last token is in the same flood as one that finds
	// none, and needs the reserve as much to get past what waits before it.
	if !reserved && anyLimit(f, func(key uint64, rate bucket.Rate) bool { return l.limits.Empty(key, rate, now) }) {
		reserved = l.firstAlarm(f, func() bool { return l.takeReserve(f, f.Names.Source) })
	}
	if reserved {
		f.History.Rules |= work.Reserve
	} else if limited {
		return decide.Digest(event.ReasonRateLimited)
	}
	return decide.Pass
}

// anyLimit tries every rate limit that is set, and reports whether any was true.
func anyLimit(f *decide.Facts, try func(key uint64, rate bucket.Rate) bool) bool {
	limit := func(key uint64, l *config.RateLimit) bool {
		return l != nil && try(key, bucket.Rate{Capacity: l.Capacity, PerHour: 60 * uint64(l.RefillPerMinute)})
	}
	limits := f.Policy.Gate.RateLimits
	sender := limit(f.Names.Sender, limits.PerSender)
	conversation := limit(f.Names.Conversation, limits.PerConversation)
	source := limit(f.Names.Source, limits.PerSource)
	return sender || conversation || source
}

func (l *Limiter) takeReserve(f *decide.Facts, name uint64) bool {
	r := f.Policy.Attention.Reserve
	return l.reserves.Take(name, bucket.Rate{Capacity: r.Capacity, PerHour: uint64(r.RefillPerHour)}, f.Clock.Now)
}
