package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/notified"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// A Selection says which notices to tell. The zero value is valid.
type Selection struct {
	// Policy is one of these, in any letter case. Each keeps its own record of
	// what it has told.
	//
	//   - default: an alert for each block and each other critical event, and
	//     then a summary of each run that has changed
	//   - quiet: each critical or warning event
	//   - burst: every event
	//
	// A block that is over raises no alert. If it had been told, its end is told too.
	Policy string
	// RunID, if set, leaves other runs for another time. If the log has no such run yet,
	// [Hub.Warn] is told.
	RunID string
	// All includes what the policy has told before.
	All bool
}

// A policy chooses what to tell.
type policy struct {
	wants func(*eventlog.Event) bool
	// everything is set if the policy also tells blocks that are over, and the blocks and
	// ends that a resumed run only repeats.
	everything bool
	summaries  bool
}

var policies = map[string]policy{
	"default": {wants: (*eventlog.Event).Urgent, summaries: true},
	"quiet":   {wants: func(e *eventlog.Event) bool { return e.Severity == eventlog.Critical || e.Severity == eventlog.Warning }},
	"burst":   {wants: func(*eventlog.Event) bool { return true }, everything: true},
}

// Validate returns [ErrInvalid] if the policy is unknown.
func (s Selection) Validate() error {
	if _, ok := policies[s.policyName()]; !ok {
		return fmt.Errorf("%w: the policy is default, burst or quiet, not %q", ErrInvalid, s.Policy)
	}
	return nil
}

func (s Selection) policyName() string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(s.Policy)), "default")
}

// Notify calls tell with each notice: events by time, and then summaries. A
// notice is marked as told once tell has returned nil for it, so if the process
// dies between the two, that one is told again. Calls under one policy take turns.
func (h Hub) Notify(ctx context.Context, s Selection, tell func(Notice) error) error {
	return h.notify(ctx, s, listener{batchSize: 1, tell: func(batch []pendingNotice) error { return tell(batch[0].Notice) }})
}

// A listener takes notices in batches.
type listener struct {
	batchSize   int
	needsCounts bool // It reads the counts of each notice's run, so every task must be followed.
	tell        func([]pendingNotice) error
}

func (h Hub) notify(ctx context.Context, s Selection, to listener) (err error) {
	if err := s.Validate(); err != nil {
		return err
	}
	log := h.log()
	if _, err := os.Stat(log.Path); errors.Is(err, fs.ErrNotExist) {
		h.warnIfUnknown(s.RunID, new(runstate.Runs), log)
		return nil
	}
	ledger, err := notified.Open(ctx, filepath.Join(h.Root, "_told-"+s.policyName()+".txt"))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, ledger.Close()) }()
	b := backlog{Selection: s, policy: policies[s.policyName()], log: log, ledger: ledger}
	if err := b.load(ctx, h.cardsPath(), b.policy.summaries || to.needsCounts); err != nil {
		return err
	}
	h.warnIfUnknown(s.RunID, &b.runs, log)

	var batch []pendingNotice
	err = b.each(func(n pendingNotice) error {
		batch = append(batch, n)
		if len(batch) < to.batchSize {
			return nil
		}
		full := batch
		batch = nil
		return to.tellAndMark(ctx, full, ledger)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return to.tellAndMark(ctx, batch, ledger)
}

// warnIfUnknown warns of a run id that may be mistyped. That is no error, because a
// scheduled call may come before the run's first event.
func (h Hub) warnIfUnknown(runID string, runs *runstate.Runs, log eventlog.Log) {
	if runID != "" && runs.Run(runID) == nil {
		h.warn("%v %q: %s has no event of it yet", ErrUnknownRun, runID, log.Path)
	}
}

func (l listener) tellAndMark(ctx context.Context, batch []pendingNotice, ledger *notified.Ledger) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.tell(batch); err != nil {
		return err
	}
	for _, n := range batch {
		for _, mark := range n.marks {
			if err := ledger.Record(mark); err != nil {
				return err
			}
		}
	}
	return nil
}
