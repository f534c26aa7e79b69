package owner

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/journalwriter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An observer tells the journal, the log and the outcome sink what was committed.
type observer struct {
	journal   *journalwriter.Writer // nil records nothing
	logger    *slog.Logger
	onOutcome func(event.Outcome)
	agent     event.AgentState // as last logged
}

func newObserver(options config.Options) *observer {
	o := &observer{logger: options.Logger, onOutcome: options.OnOutcome}
	if options.Journal == "" {
		return o
	}
	writer, err := journalwriter.Open(options.Journal, o.logger)
	if err != nil {
		o.logger.Warn("the journal cannot be kept", "error", err.Error())
		return o
	}
	o.journal = writer
	return o
}

func (o *observer) record(effects engine.Effects, now time.Time) {
	if r := effects.Repair; r != nil {
		o.logger.Error("the store was damaged, and has been repaired", "damage", r.Damage, "dead_events", r.Dead)
	}
	for _, a := range effects.Arrived {
		o.journal.Event(a.Event, now.UnixMilli())
		// A duplicate has the explanation of the event that it repeats.
		if a.Result.Disposition == event.Dropped {
			o.journal.Explanation(explain.Refusal(a.Result, now.UnixMilli()))
			// Its ids may be of any length.
			o.logger.Debug("event ended", "source", fmt.Sprintf("%.128s", a.Event.Source), "event_id", fmt.Sprintf("%.128s", a.Event.ID),
				"disposition", a.Result.Disposition, "reason", a.Result.Reason)
		}
	}
	if len(effects.Settled) == 0 {
		return
	}
	logs := o.logger.Enabled(context.Background(), slog.LevelDebug)
	var deadLetter string
	for i := range effects.Settled {
		s := &effects.Settled[i]
		if s.DeadLetter != "" && s.DeadLetter != deadLetter { // The events of one letter come together.
			deadLetter = s.DeadLetter
			o.logger.Warn("a turn is dead", "dead_letter", deadLetter, "turn_id", s.Stored.TurnID, "reason", s.Stored.Reason,
				"attempts", s.Stored.Attempts, "cause", s.Cause)
		}
		o.settled(s, logs)
	}
}

// recordAgent logs each change in the agent's state. A status of nil means that it is up.
func (o *observer) recordAgent(status *event.AgentStatus) {
	before := o.agent
	o.agent = ""
	if status != nil {
		o.agent = status.State
	}
	switch o.agent {
	case before:
	case "":
		o.logger.Info("the agent no longer counts as " + string(before))
	case event.AgentBusy:
		o.logger.Info("the agent is busy", "since", time.UnixMilli(int64(status.SinceMS)), "last_error", status.LastError)
	case event.AgentDown:
		o.logger.Warn("the agent is down, and turns wait for it", "since", time.UnixMilli(int64(status.SinceMS)), "last_error", status.LastError)
	}
}

func (o *observer) settled(s *engine.Settled, logs bool) {
	defer logPanic(o.logger, "OnOutcome")
	if o.journal != nil {
		o.journal.Explanation(s.Explanation())
	}
	if logs && s.Stored.Disposition != event.Delivered {
		outcome := s.Outcome()
		o.logger.Debug("event ended", "source", outcome.Event.Source, "event_id", outcome.Event.ID,
			"disposition", outcome.Disposition, "reason", outcome.Reason, "deferred", outcome.Deferred, "rules", outcome.Rules)
	}
	if o.onOutcome != nil {
		o.onOutcome(s.Outcome())
	}
}

func (o *observer) close() {
	_ = o.journal.Close() // It has logged any failure.
}

// expireJournal applies the journal's age limit. An instance without a host leaves that to
// the running pipeline, since an operator's command is often given other settings.
func (l *loop) expireJournal(p *policy.Policy) {
	if l.options.Host != nil {
		l.observer.journal.SetMaxAge(work.Wait(p.Attention.Journal.MaxAgeMS))
	}
}
