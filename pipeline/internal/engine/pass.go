package engine

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// begin sets the clock of a step. If the wall time has gone back, the skew makes up for it.
func (s *State) begin(ctx context.Context, wall int64) {
	wall = min(max(wall, 0), maxWallMS)
	if behind := s.root.now - (wall + s.root.skew); behind > 0 {
		s.root.skew += behind
	}
	s.root.now = wall + s.root.skew
	s.reader.ctx, s.Clock, s.More = ctx, work.Clock{Now: s.root.now, Wall: wall}, false
}

// maxWallMS leaves room to add any wait to any time.
const maxWallMS = 1 << 61

// pass runs the stages of one step, in order. It returns the tasks that it ran, and
// whether it has left [State.advance] to be run during the commit.
func (s *State) pass(in Input) (ran []*Task, overlap bool) {
	s.AdvanceCompaction()
	s.stage(s.dispatcher.ApplyAnswer)
	if in.Stages {
		s.expire()
	}
	accepted := s.root.counts.Accepted
	ran = s.runTasks(in.Tasks) // ingress
	overlap = in.Stages && in.Overlap && s.root.counts.Accepted-accepted >= overlapEvents
	if in.Stages && !overlap {
		s.advance()
	}
	if in.Dispatch {
		s.dispatcher.Start(dispatch.Mode{UrgentOnly: in.UrgentOnly, EvenIfAbsent: in.EvenIfAbsent, Prefetch: in.Prefetch})
	}
	return ran, overlap
}

// advance moves work from ingress up to the lanes.
func (s *State) advance() {
	if s.reconsider {
		s.entries.Reconsider(s.Policy, s.Clock)
		s.reconsider = false
	}
	s.stage(s.admitNext)  // edits, the deciders of arrival and admission, and the buffers
	s.stage(s.flushNext)  // the deciders of scoring and routing
	s.stage(s.routeNext)  // routing, for what waited for the host's class
	s.stage(s.serveNext)  // cadence and budget
	s.stage(s.digestNext) // digest

	s.facts = decide.Facts{} // so that the last event's text is not kept in memory
	s.review()               // a question about a promoted event, for learning
}

// stage calls next until it has nothing to do or its share of the step is used.
func (s *State) stage(next func() bool) { s.Within(backlog.ShareBytes, next) }

// expire forgets the outcomes, context, kept lines and silences that have expired. The loop
// is never woken for this, since it comes first in any step that could see the difference.
func (s *State) expire() {
	p, now := s.Policy, s.Clock.Now
	pruned, changed := s.Ledger.Expire(ledger.Retention{
		OutcomeMS: p.OutcomeMS, KeyMS: p.DedupeMS, Limit: p.Attention.Limits.RememberedEvents,
	}, now)
	s.Report.Pruned += pruned
	s.RootChanged = s.RootChanged || changed
	s.More = s.More || pruned == ledger.ExpireLimit
	s.stage(func() bool { return s.Context.Expire(s.ContextCutoff()) || s.amendments.Expire() })
	s.stage(s.ExpireLines)
	s.stage(s.ExpireRecent)
	s.silences.Expire(s.Clock.Wall)
	s.Log.Prune(now)
}

// seal returns the writes that store every change since the last commit.
func (s *State) seal(awaited bool) ([]storage.Write, error) {
	writes, err := s.Bodies.Seal(make([]storage.Write, 0, 8), s.Clock.Now)
	if err != nil {
		return nil, err
	}
	s.RootChanged, s.ExtraBytes = false, 0
	s.Commits++
	return s.Log.Seal(s.Recent.Seal(s.Ledger.Seal(writes)), awaited), nil
}

// wakeIn returns the time until more work is due.
func (s *State) wakeIn() int64 {
	wake := min(s.buffers.Wake(), s.entries.Wake(), s.budget.DigestWake(), s.lanes.Wake(), s.dispatcher.Wake())
	if wake == work.Never {
		return work.Never
	}
	return max(0, wake-s.Clock.Now)
}
