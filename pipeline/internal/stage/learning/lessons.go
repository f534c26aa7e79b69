package learning

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning/model"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

const (
	// MaxLessons bounds what a namespace has learned, and so its memory.
	MaxLessons = 900

	hourMS = 3_600_000
	// A lesson loses half of its effect in halfLifeMS, and is deleted after lifeMS.
	halfLifeMS = 60 * 24 * hourMS
	lifeMS     = 4 * halfLifeMS
	// hostTrust is what a class from the host counts for beside a label from feedback.
	hostTrust = 0.5
)

// An Origin holds the hashes of where an event came from. A lesson outlasts every other
// record of its event, so it needs these to be found when a sender is erased.
type Origin struct{ Source, Conversation, Sender uint64 }

// OriginOf returns the origin of an event. All the ways to write one mail address are one sender.
func OriginOf(seed work.Seed, source, conversation, sender string) Origin {
	if strings.Contains(sender, "@") {
		sender = strings.ToLower(pattern.Address(sender))
	}
	return Origin{seed.Source(source), words.Hash(conversation), words.Hash(sender)}
}

// A Lesson is a label, with what is needed to learn from it once its event is gone.
type Lesson struct {
	Origin
	Features []uint32
	Prior    int // the importance and keyword terms of the event's score
	Label    model.Label
	FromHost bool // it is the host's class, and not feedback

	at int64
}

// Fields implements [record.Value].
func (l *Lesson) Fields(c *record.Coder) {
	record.Uint(c, &l.Source)
	record.Uint(c, &l.Conversation)
	record.Uint(c, &l.Sender)
	record.Hashes(c, &l.Features)
	record.Int(c, &l.Prior)
	record.Uint(c, &l.Label)
	record.Bool(c, &l.FromHost)
	record.Int(c, &l.at)
	c.Require(l.Label <= model.Important)
}

func (l *Lesson) example(now int64) model.Example {
	// Age counts in whole hours, so that a model stays good for an hour.
	age := max(0, now/hourMS-l.at/hourMS) * hourMS
	x := model.Example{Features: l.Features, Prior: l.Prior, Label: l.Label, Trust: 1, Fade: math.Exp2(-float64(age) / halfLifeMS)}
	if l.FromHost {
		x.Trust = hostTrust
	}
	return x
}

func rowOf(key keyindex.Key) uint64 { return uint64(key[0])<<32 | uint64(key[1]) }

// Learn keeps a lesson about an event in place of any earlier one, and reports whether
// that changed anything. A class from the host never replaces feedback.
func (l *Learner) Learn(key keyindex.Key, lesson Lesson, now int64) (changed bool) {
	old := l.lessons.Get(rowOf(key), now)
	if len(lesson.Features) == 0 || old != nil && !lesson.replaces(old) {
		return false
	}
	lesson.at, lesson.Features = now, slices.Clone(lesson.Features)
	l.lessons.Put(rowOf(key), lesson, now+lifeMS)
	l.changed(lesson.Source)
	if old == nil && l.lessons.Len() > MaxLessons {
		l.evict(now)
	}
	return true
}

func (l *Lesson) replaces(old *Lesson) bool {
	if l.FromHost != old.FromHost {
		return old.FromHost
	}
	return l.Label != old.Label
}

// evict forgets the least useful lesson if there are too many. That is the oldest of the
// largest group with one source and label, so a busy source cannot push out a quiet
// one, nor a common label a rare one. The host's classes go before any feedback.
func (l *Learner) evict(now int64) {
	rows := l.lessons.Keys(now)
	if len(rows) <= MaxLessons {
		return
	}
	type group struct {
		source   uint64
		label    model.Label
		fromHost bool
	}
	groupOf := func(x *Lesson) group { return group{x.Source, x.Label, x.FromHost} }
	sizes := map[group]int{}
	for _, row := range rows {
		sizes[groupOf(l.lessons.Get(row, now))]++
	}
	evictionRank := func(x *Lesson) int {
		if x.FromHost {
			return MaxLessons + sizes[groupOf(x)]
		}
		return sizes[groupOf(x)]
	}
	l.delete(slices.MaxFunc(rows, func(a, b uint64) int {
		x, y := l.lessons.Get(a, now), l.lessons.Get(b, now)
		return cmp.Or(cmp.Compare(evictionRank(x), evictionRank(y)), cmp.Compare(y.at, x.at))
	}))
}

func (l *Learner) delete(row uint64) (found bool) {
	lesson := l.lessons.Get(row, 0)
	if lesson != nil {
		l.changed(lesson.Source)
		l.lessons.Delete(row)
	}
	return lesson != nil
}

// Label returns the feedback that an event has had, if any.
func (l *Learner) Label(key keyindex.Key) (important, ok bool) {
	lesson := l.lessons.Get(rowOf(key), 0)
	if lesson == nil || lesson.FromHost {
		return false, false
	}
	return lesson.Label == model.Important, true
}

// Unlearn forgets the lesson about one event, and reports whether there was one.
func (l *Learner) Unlearn(key keyindex.Key) bool { return l.delete(rowOf(key)) }

// Forget forgets the lessons that match, and returns how many those were.
func (l *Learner) Forget(matches func(*Lesson) bool, now int64) (count int) {
	for _, row := range l.lessons.Keys(now) {
		if matches(l.lessons.Get(row, now)) && l.delete(row) {
			count++
		}
	}
	return count
}
