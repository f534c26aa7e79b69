package operator

import (
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning/model"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

// feedbackPerStep bounds the time of a step, since each label may cost two reads.
const feedbackPerStep = 64

// A Teacher turns feedback and the host's classes into lessons for the learner.
type Teacher struct {
	*backlog.Backlog
	Learner *learning.Learner
}

// Feedback learns from labels, and counts them in result. Call it again, in later
// steps and with the same result, until it is done.
func (s *Teacher) Feedback(labels []event.Feedback, result *event.FeedbackResult) (done bool) {
	rest := labels[result.Learned+result.Unchanged+len(result.Unknown):]
	for _, label := range rest[:min(len(rest), feedbackPerStep)] {
		switch known, changed := s.learnFrom(label); {
		case !known:
			result.Unknown = append(result.Unknown, label.Event)
		case changed:
			result.Learned++
		default:
			result.Unchanged++
		}
	}
	done = len(rest) <= feedbackPerStep
	s.More = s.More || !done
	return done
}

// LearnFromAnswer learns from the feedback in the host's answer to a turn. It returns
// how many of the labels named no recent event.
func (s *Teacher) LearnFromAnswer(labels []event.Feedback) (unknown int) {
	for _, label := range labels[:min(len(labels), event.MaxFeedback)] {
		if known, _ := s.learnFrom(label); !known {
			unknown++
		}
	}
	return unknown
}

func (s *Teacher) learnFrom(label event.Feedback) (known, changed bool) {
	lesson, known := s.lessonOf(label.Event)
	if !known {
		return false, false
	}
	if label.Important {
		lesson.Label = model.Important
	}
	return true, s.Learner.Learn(s.Seed.Key(label.Event), lesson, s.Clock.Now)
}

// lessonOf gathers what is known of an event, from its body while it has one, and
// afterwards from the record of recent events and the ledger.
func (s *Teacher) lessonOf(ref event.Ref) (lesson learning.Lesson, known bool) {
	key := s.Seed.Key(ref)
	if it := s.Set.Find(key); it != nil {
		if e := s.Edited(it); e != nil {
			return s.lessonOfEvent(e, it.Terms()), true
		}
	}
	if s.Err != nil {
		return lesson, false
	}
	entry, err := s.Recent.Find(ref, s.Clock.Now)
	if entry == nil {
		s.Fail(err)
		return lesson, false
	}
	lesson = learning.Lesson{Origin: learning.OriginOf(s.Seed, ref.Source, entry.Conversation, entry.Sender), Features: entry.Features}
	// An event whose outcome is lost, or that was never scored, counts as neutral.
	if outcome, err := s.Ledger.Outcome(key); outcome != nil {
		lesson.Prior = learning.Prior(outcome.History.Terms())
	} else if !errors.Is(err, record.ErrDamaged) {
		s.Fail(err)
	}
	return lesson, true
}

func (s *Teacher) lessonOfEvent(e *event.Event, terms event.Terms) learning.Lesson {
	return learning.Lesson{
		Origin: learning.OriginOf(s.Seed, e.Source, e.Conversation, e.Sender.ID), Features: features.Append(nil, e), Prior: learning.Prior(terms),
	}
}

var labelOfClass = map[event.Class]model.Label{
	event.ClassNoise: model.Unimportant, event.ClassFYI: model.Ordinary,
	event.ClassActionable: model.Important, event.ClassUrgent: model.Important,
}

// LearnFromClass learns from the class that the host gave to a scored event. OpenHuman gives
// one class to all the events of a pinned source without reading them, which teaches nothing.
func (s *Teacher) LearnFromClass(e *event.Event, terms event.Terms, class event.Class) {
	if label, isClass := labelOfClass[class]; isClass && !hostquirks.IsPinned(e) {
		lesson := s.lessonOfEvent(e, terms)
		lesson.Label, lesson.FromHost = label, true
		s.Learner.Learn(s.Seed.Key(e.Ref()), lesson, s.Clock.Now)
	}
}

// ForgetFeedback forgets the labels that a scope names, and returns how many there were.
func (s *Teacher) ForgetFeedback(scope event.FeedbackScope) int {
	if scope.EventID != "" {
		if s.Learner.Unlearn(s.Seed.Key(event.Ref{Source: scope.Source, ID: scope.EventID})) {
			return 1
		}
		return 0
	}
	source := s.Seed.Source(scope.Source)
	return s.Learner.Forget(func(l *learning.Lesson) bool { return scope.All || l.Source == source }, s.Clock.Now)
}
