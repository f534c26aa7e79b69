package engine

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A step is one commit, and these bound its estimated size. With the largest
// single move and the upkeep, it stays inside what every backend allows.
const (
	intakeBytes = 768 << 10 // for the tasks
	shareBytes  = 256 << 10 // for each stage, so that a flood in one starves no other
	stepBytes   = 2 << 20
	// A step that starts a few hundred calls is short enough for a person's message
	// to get in soon, however deep the backlog.
	dispatchBytes = 32 << 10 // for each lane
)

// step is the part of the state that lasts for one step, or until the next commit.
type step struct {
	clock      work.Clock
	limit      int   // the size at which the present stage has to stop
	extraBytes int   // in rows that are larger than their table's estimate
	more       bool  // something had to stop
	rootMoved  bool  // the root has a change that is worth a commit
	reconsider bool  // the policy is new
	err        error // the store's first failure, which voids the step
	effects    Effects
	intake     intake
	commits    uint64 // since the state was loaded
}

func (s *State) begin(ctx context.Context, wall int64) {
	wall = min(max(wall, 0), maxWallMS)
	if behind := s.root.now - (wall + s.root.skew); behind > 0 {
		s.root.skew += behind
	}
	s.root.now = wall + s.root.skew
	s.reader.ctx, s.clock, s.more = ctx, work.Clock{Now: s.root.now, Wall: wall}, false
}

// maxWallMS leaves room to add any wait to any time.
const maxWallMS = 1 << 61

// pass is the pipeline. It returns the tasks that it ran.
func (s *State) pass(in Input) (ran []*Task) {
	s.stage(s.applyAnswer)
	if in.Stages {
		s.expire()
	}
	ran = s.runTasks(in.Tasks) // ingress
	if in.Stages {
		if s.reconsider {
			s.entries.Reconsider(s.policy, s.clock)
			s.reconsider = false
		}
		s.stage(s.gateNext)   // gate, and coalesce
		s.stage(s.flushNext)  // salience
		s.stage(s.routeNext)  // lanes, for what waited for the host's class
		s.stage(s.serveNext)  // cadence and budget
		s.stage(s.digestNext) // digest
	}
	if in.Dispatch {
		s.dispatch(in)
	}
	return ran
}

// stage calls next until it has nothing to do or its share of the step is used.
func (s *State) stage(next func() bool) { s.within(shareBytes, next) }

func (s *State) within(bytes int, next func() bool) {
	s.allow(bytes)
	for more := true; more; {
		more = s.room() && next()
	}
}

func (s *State) allow(bytes int) { s.limit = min(s.size()+bytes, stepBytes) }

func (s *State) size() int {
	return s.log.Pending() + s.bodies.Pending() + s.ledger.Pending() + s.extraBytes
}

// room reports whether the step can take one more move.
func (s *State) room() bool {
	if s.err == nil && s.size() < s.limit {
		return true
	}
	s.more = true
	return false
}

// expire forgets what has had its time. Nothing wakes the loop for this: it is
// done in passing, and before any step that could see the difference.
func (s *State) expire() {
	p, now := s.policy, s.clock.Now
	pruned, changed := s.ledger.Expire(ledger.Retention{
		OutcomeMS: p.OutcomeMS, KeyMS: p.DedupeMS, Limit: p.Attention.Limits.RememberedEvents,
	}, now)
	s.effects.Report.Pruned += pruned
	s.rootMoved = s.rootMoved || changed
	s.more = s.more || pruned == ledger.ExpireLimit
	s.stage(func() bool { return s.context.Expire(s.contextCutoff()) || s.early.Expire(s.contextCutoff()) })
	s.silences.Expire(s.clock.Wall)
	s.log.Prune(now)
}

func (s *State) contextCutoff() int64 {
	return s.clock.Now - work.Wait(s.policy.Attention.Context.MaxAgeMS)
}

// changed reports whether there is anything to commit.
func (s *State) changed() bool { return s.rootMoved || s.size() > 0 || s.busy() }

// busy reports whether the stored records need more upkeep.
func (s *State) busy() bool { return s.log.Busy() || s.ledger.Busy() || s.bodies.Busy(s.clock.Now) }

func (s *State) seal(awaited bool) ([]storage.Write, error) {
	writes, err := s.bodies.Seal(make([]storage.Write, 0, 8), s.clock.Now)
	if err != nil {
		return nil, err
	}
	s.rootMoved, s.extraBytes = false, 0
	s.commits++
	return s.log.Seal(s.ledger.Seal(writes), awaited), nil
}

// wakeIn returns the time until more work is due.
func (s *State) wakeIn() int64 {
	wake := min(s.buffers.Wake(), s.entries.Wake(), s.digest.Wake(s.policy, s.clock), s.lanes.Wake(), s.dispatchWake())
	if wake == work.Never {
		return work.Never
	}
	return max(0, wake-s.clock.Now)
}
