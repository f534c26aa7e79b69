package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/journal"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

// A witness tells the journal, the log and the outcome sink what was committed.
type witness struct {
	journal   *journal.Writer // nil records nothing
	logger    *slog.Logger
	onOutcome func(event.Outcome)
}

func newWitness(options Options) *witness {
	w := &witness{logger: options.Logger, onOutcome: options.OnOutcome}
	if options.Journal == "" {
		return w
	}
	var err error
	if w.journal, err = journal.Open(options.Journal); err != nil {
		w.logger.Warn("the journal cannot be kept", "error", err.Error())
	} else {
		w.journal.SetLogger(w.logger)
	}
	return w
}

func (w *witness) record(effects engine.Effects, now time.Time) {
	if r := effects.Repair; r != nil {
		w.logger.Error("the store was damaged, and has been repaired", "damage", r.Damage, "dead_events", r.Dead)
	}
	for _, a := range effects.Arrived {
		// A duplicate has the explanation of the event that it repeats.
		if w.journal.Event(a.Event, now.UnixMilli()); a.Result.Disposition == event.Dropped {
			w.journal.Explanation(engine.Refusal(a.Result, now.UnixMilli()))
			// Its ids may be of any length.
			w.logger.Debug("event ended", "source", fmt.Sprintf("%.128s", a.Event.Source), "event_id", fmt.Sprintf("%.128s", a.Event.ID),
				"disposition", a.Result.Disposition, "reason", a.Result.Reason)
		}
	}
	if len(effects.Settled) == 0 {
		return
	}
	logs := w.logger.Enabled(context.Background(), slog.LevelDebug)
	for i := range effects.Settled {
		w.settled(&effects.Settled[i], logs)
	}
}

func (w *witness) settled(s *engine.Settled, logs bool) {
	defer contain(w.logger, "OnOutcome")
	if w.journal != nil {
		w.journal.Explanation(s.Explanation())
	}
	if logs && s.Fate.Disposition != event.Delivered {
		o := s.Outcome()
		w.logger.Debug("event ended", "source", o.Event.Source, "event_id", o.Event.ID,
			"disposition", o.Disposition, "reason", o.Reason, "deferred", o.Deferred, "rules", o.Rules)
	}
	if w.onOutcome != nil {
		w.onOutcome(s.Outcome())
	}
}

func (w *witness) close() {
	_ = w.journal.Close() // It has logged any failure.
}
