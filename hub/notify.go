package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/notified"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/route"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// A Selection says which notices to tell. The zero value is valid.
type Selection struct {
	// Policy is one of these, in any letter case. Each keeps its own record of
	// what it has told.
	//
	//   - default: an alert for each blocked or critical event, and then a
	//     summary of each run that has changed
	//   - quiet: each critical or warning event
	//   - burst: every event
	Policy string
	// RunID, if set, leaves other runs for another time.
	RunID string
	// All includes what the policy has told before.
	All bool
}

// A policy chooses the events to tell. A repeat restates a block or an end.
type policy struct {
	wants     func(e *eventlog.Event, repeat bool) bool
	summaries bool
}

var policies = map[string]policy{
	"default": {func(e *eventlog.Event, repeat bool) bool { return !repeat && e.Urgent() }, true},
	"burst":   {func(*eventlog.Event, bool) bool { return true }, false},
	"quiet": {func(e *eventlog.Event, repeat bool) bool {
		return !repeat && (e.Severity == eventlog.Critical || e.Severity == eventlog.Warning)
	}, false},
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
	return h.notify(ctx, s, 1, func(batch []pending) error { return tell(batch[0].Notice) })
}

func (h Hub) notify(ctx context.Context, s Selection, batchSize int, tell func([]pending) error) (err error) {
	if err := s.Validate(); err != nil {
		return err
	}
	log := h.log()
	if _, err := os.Stat(log.Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	ledger, err := notified.Open(ctx, filepath.Join(h.Root, "_told-"+s.policyName()+".txt"))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, ledger.Close()) }()

	notices, err := collect(ctx, log, ledger, s)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(notices, batchSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := tell(batch); err != nil {
			return err
		}
		for _, n := range batch {
			if err := ledger.Record(n.mark); err != nil {
				return err
			}
		}
	}
	return nil
}

// collect reads the log once, and keeps only the events that are to be told.
func collect(ctx context.Context, log eventlog.Log, ledger *notified.Ledger, s Selection) ([]pending, error) {
	var (
		p              = policies[s.policyName()]
		runs           runstate.Runs
		notices        []pending
		alerts, others int
	)
	selects := func(runID string) bool { return s.RunID == "" || s.RunID == runID }
	err := log.Read(ctx, func(e eventlog.Event) {
		run, repeat := runs.Add(&e)
		kind, place, ordinal := kindEvent, route.Event, &others
		if e.Urgent() {
			kind, place, ordinal = kindAlert, route.Alert, &alerts
		}
		*ordinal++
		if !selects(e.RunID) || !p.wants(&e, repeat) {
			return
		}
		mark := notified.Mark{Topic: fingerprint(kindEvent, e.ID)}
		if _, done := ledger.Look(mark); s.All || !done {
			notice := Notice{ID: e.ID, Kind: kind, RunID: e.RunID, Event: new(Event(e))}
			notices = append(notices, pending{notice, mark, place(*ordinal - 1), run})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(notices, func(a, b pending) int { return cmp.Compare(a.Event.TS, b.Event.TS) })
	for i, n := range notices {
		notices[i].Text = describe(n.Event, n.run)
	}
	for _, run := range runs.All {
		if !p.summaries || !selects(run.ID) {
			continue
		}
		mark := summaryMark(run)
		if edition, done := ledger.Look(mark); s.All || !done {
			notices = append(notices, summaryNotice(run, mark, edition))
		}
	}
	return notices, nil
}
