// Package learning adjusts an event's score by what feedback has said about events
// like it. It stores the labels, without any text, and fits a model to those of each
// source when it next needs one. A source that has no labels costs nothing.
package learning

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning/model"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/tally"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

// A Learner holds what a namespace has learned.
type Learner struct {
	lessons *table.Map[Lesson, *Lesson] // by event
	copies  tally.Tally                 // by source and text

	// models has a key for each source that may have lessons. Its value is nil if the
	// model has to be fitted again. The map is good for one hour, since lessons fade.
	models map[uint64]*model.Model
	hour   int64
}

// New returns a learner that has learned nothing.
func New() *Learner {
	return &Learner{lessons: table.NewMap[Lesson](64 + 4*features.Max), copies: tally.New(copyRows)}
}

// Tables returns the tables to save.
func (l *Learner) Tables() (lessons, copies table.Table) { return l.lessons, l.copies.Table() }

// changed notes that the lessons of a source have changed.
func (l *Learner) changed(source uint64) {
	if l.models != nil {
		l.models[source] = nil
	}
}

// modelOf returns the model of a source, or nil if the source has no lessons.
func (l *Learner) modelOf(source uint64, now int64) *model.Model {
	if l.models == nil || l.hour != now/hourMS {
		l.models, l.hour = map[uint64]*model.Model{}, now/hourMS
		for _, row := range l.lessons.Keys(now) {
			l.changed(l.lessons.Get(row, now).Source)
		}
	}
	m, hasLessons := l.models[source]
	if m != nil || !hasLessons {
		return m
	}
	examples := l.examples(source, now)
	if len(examples) == 0 {
		delete(l.models, source)
		return nil
	}
	l.models[source] = model.Fit(examples)
	return l.models[source]
}

// examples returns the lessons of a source, oldest first. Lessons of one moment are put
// in the order of their features, which, unlike their keys, are the same in every namespace.
func (l *Learner) examples(source uint64, now int64) []model.Example {
	var lessons []*Lesson
	for _, row := range l.lessons.Keys(now) {
		if lesson := l.lessons.Get(row, now); lesson.Source == source {
			lessons = append(lessons, lesson)
		}
	}
	slices.SortFunc(lessons, func(a, b *Lesson) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(slices.Compare(a.Features, b.Features), cmp.Compare(a.Label, b.Label))
	})
	examples := make([]model.Example, len(lessons))
	for i, lesson := range lessons {
		examples[i] = lesson.example(now)
	}
	return examples
}
