// Package bucket is a table of token buckets.
package bucket

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// token is the unit in which a bucket counts: a refill of one token an hour
// adds one unit a millisecond, so no fraction is ever rounded away.
const token = 3_600_000

// A Rate is the size of a bucket, and the tokens that it gains in an hour.
type Rate struct {
	Capacity uint32
	PerHour  uint64
}

// A level is what a bucket lacked at some time. A full bucket needs no row.
type level struct{ lack, at int64 }

func (l *level) Fields(c *record.Coder) {
	record.Int(c, &l.lack)
	record.Int(c, &l.at)
}

// Buckets holds a bucket for every key. Each starts full.
type Buckets struct{ levels *table.Map[level, *level] }

// New returns buckets that are all full.
func New() Buckets { return Buckets{table.NewMap[level](48)} }

// Table returns the table to save.
func (b Buckets) Table() table.Table { return b.levels }

// lack returns what a bucket lacks now.
func (b Buckets) lack(key uint64, rate Rate, now int64) int64 {
	l := b.levels.Get(key, now)
	if l == nil {
		return 0
	}
	lack, refill, elapsed := min(l.lack, int64(rate.Capacity)*token), int64(rate.PerHour), max(0, now-l.at)
	if refill > 0 && elapsed > lack/refill {
		return 0
	}
	return lack - elapsed*refill
}

// Empty reports whether a bucket has no token.
func (b Buckets) Empty(key uint64, rate Rate, now int64) bool {
	return b.lack(key, rate, now)+token > int64(rate.Capacity)*token
}

// Tokens returns how many whole tokens a bucket has.
func (b Buckets) Tokens(key uint64, rate Rate, now int64) uint32 {
	return uint32((int64(rate.Capacity)*token - b.lack(key, rate, now)) / token)
}

// Take takes a token if the bucket has one.
func (b Buckets) Take(key uint64, rate Rate, now int64) bool {
	lack := b.lack(key, rate, now) + token
	if lack > int64(rate.Capacity)*token {
		return false
	}
	full := int64(table.Never)
	if rate.PerHour > 0 {
		full = now + lack/int64(rate.PerHour) + 1
	}
	b.levels.Put(key, level{lack, now}, full)
	return true
}

// NextToken returns the earliest time, from now on, at which a bucket has a token.
// The rate must be above zero.
func (b Buckets) NextToken(key uint64, rate Rate, now int64) int64 {
	missing := max(0, b.lack(key, rate, now)+token-int64(rate.Capacity)*token)
	return now + (missing+int64(rate.PerHour)-1)/int64(rate.PerHour)
}

// TakeHourly takes a token from a bucket that is not refilled gradually, but all at
// once, an hour after its first token was taken. A gradual refill would allow nearly
// twice the capacity within that hour.
func (b Buckets) TakeHourly(key uint64, capacity uint32, now int64) bool {
	const hourMS = 3_600_000
	taken := level{at: now}
	if l := b.levels.Get(key, now); l != nil && now < l.at+hourMS {
		taken = *l
	}
	taken.lack += token
	if taken.lack > int64(capacity)*token {
		return false
	}
	b.levels.Put(key, taken, taken.at+hourMS)
	return true
}
