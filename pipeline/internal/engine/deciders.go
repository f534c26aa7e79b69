package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/album"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/alerts"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/allowance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/autoreply"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/botloop"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/customers"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/flood"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/gate"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/habituation"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/inhibit"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/interrupt"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/jumps"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ratelimit"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/rules"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// assembleDeciders lists every rule that an event meets between ingress and the
// lanes, in order. It returns every table that is saved.
func (s *State) assembleDeciders() []table.Table {
	bots, followUps, habits := botloop.New(), followup.New(), habituation.New()
	s.followUps = followUps
	albums, autoReplies := album.New(), autoreply.New()
	alertStates, customerCounts, figureRanges := alerts.New(), customers.New(), jumps.New()
	floods, allowances, storms := flood.New(s.learner.Foresee(alertStates.Foresee)), allowance.New(), storm.New(s.entries.Has)
	sequels := alerts.NewSequels()
	s.sequels = sequels
	limiter, inhibitor := ratelimit.New(habits.FirstAlarm), inhibit.New()

	s.deciders = decide.List{
		Arrival: []decide.Decider{
			followUps.ObserveAgent,
			autoReplies.ObserveAgent,
			gate.DropUnwanted,
			bots.DropFast,
			gate.HearAddressed,
			followUps.Hear,
			interrupt.Hear(s.hasWork),
			gate.HearBurst,
			albums.HearLateItems,
			inhibitor.Observe,
			rules.Apply(),
			s.messages.KeepAsContext,
			bots.DropSlow,
		},
		Admission: []decide.Decider{
			gate.KeepUnheard,
			inhibitor.DigestSymptoms,
			s.silences.Digest,
			autoReplies.DigestRepeats,
			floods.SpareImportant(limiter.DigestExcess),
		},
		Scoring: []decide.Decider{
			salience.Weigh,
			importance.Weigh,
			habits.LowerRepeats,
			customerCounts.KeepApart,
			figureRanges.TellJump,
			alertStates.TellNews,
			s.learner.Weigh,
			sequels.NoteWarning,
			salience.WeighLateness,
		},
		Routing: []decide.Decider{
			interrupt.Route,
			salience.ChooseLane,
			s.lanes.DigestOverflow,
			storms.Gather,
			allowances.DigestExcess,
		},
	}

	items, batches := s.Set.Tables()
	outcomes, sources := s.Ledger.Tables()
	limits, reserves := limiter.Tables()
	botEvents, botTurns := bots.Tables()
	streaks, agentTimes := autoReplies.Tables()
	scopes, causes := inhibitor.Tables()
	recentBlocks, recentChunks := s.Recent.Tables()
	days, spenders := s.budget.Tables()
	lessons, copies := s.learner.Tables()
	ticks, budgets := s.entries.Tables()
	// A table's position is stored, so add only at the end of this list.
	return []table.Table{
		items, batches, s.Bodies.Table(), outcomes, sources, limits, reserves, botEvents, botTurns, followUps.Table(),
		s.silences.Table(), habits.Table(), s.undecided.Table(), ticks, budgets, s.amendments.Table(),
		albums.Table(), s.messages.Table(), streaks, agentTimes,
		s.ingress.Table(),
		alertStates.Table(), customerCounts.Table(), figureRanges.Table(), floods.Table(), allowances.Table(), storms.Table(),
		scopes, causes,
		recentBlocks, recentChunks,
		days, spenders,
		lessons, copies,
		sequels.Table(),
	}
}
