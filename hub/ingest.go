package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/source"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// An Input names a file to ingest.
type Input struct {
	Source string // dispatcher, kanban or agent, in any letter case
	Path   string
	RunID  string

	// Tasks, if any are named, leaves out the events of other tasks.
	Tasks []string
	// Since and Until, if set, leave out events before the one, and at or after
	// the other. They take any spelling of a time that a source may have.
	Since, Until string
}

// Ingested counts what became of the records of an input.
type Ingested struct {
	New       int `json:"new"`
	Duplicate int `json:"duplicate"`
	Skipped   int `json:"skipped"`  // of a kind that maps to no event
	Filtered  int `json:"filtered"` // left out by task or time
	Bad       int `json:"bad"`
	// Unfinished says that the last line is half written, and waits for next time.
	Unfinished bool `json:"unfinished"`
}

const (
	maxRunIDBytes = 256
	// maxUnknownKinds bounds the warnings that one file can cause.
	maxUnknownKinds = 20
)

// Ingest appends the events of a file to the log, except those already there. Of a
// board it also saves the state and the title of each task.
//
// A bad record is a warning, but a file without a good one is an error. After
// any error the log is whole, and the same call finishes the work.
func (h Hub) Ingest(ctx context.Context, in Input) (Ingested, error) {
	if err := in.normalize(); err != nil {
		return Ingested{}, err
	}
	g := ingestion{hub: h, in: in}
	err := g.run(ctx)
	if g.log != nil {
		err = cmp.Or(err, g.log.Close())
	}
	return g.counts, err
}

// normalize checks in, and spells its source and times as the log does.
func (in *Input) normalize() error {
	name := strings.ToLower(strings.TrimSpace(in.Source))
	switch {
	case !source.Known(name):
		return fmt.Errorf("%w: the source is dispatcher, kanban or agent, not %q", ErrInvalid, in.Source)
	case in.Path == "":
		return fmt.Errorf("%w: the path is empty", ErrInvalid)
	case strings.TrimSpace(in.RunID) == "", len(in.RunID) > maxRunIDBytes,
		!utf8.ValidString(in.RunID), strings.ContainsFunc(in.RunID, unicode.IsControl):
		return fmt.Errorf("%w: a run id is 1 to %d bytes of printable text", ErrInvalid, maxRunIDBytes)
	}
	in.Source = name
	for _, bound := range []*string{&in.Since, &in.Until} {
		if *bound == "" {
			continue
		}
		t, err := timestamp.Parse(*bound)
		if err != nil {
			return fmt.Errorf("%w: %q is %w", ErrInvalid, *bound, err)
		}
		*bound = timestamp.Format(t)
	}
	if in.Until != "" && in.Until <= in.Since {
		return fmt.Errorf("%w: no time is since %s and before %s", ErrInvalid, in.Since, in.Until)
	}
	return nil
}

func (in *Input) wants(e *eventlog.Event) bool {
	return e.TS >= in.Since && (in.Until == "" || e.TS < in.Until) &&
		(len(in.Tasks) == 0 || e.TaskID == "" || slices.Contains(in.Tasks, e.TaskID))
}

// An ingestion is one call of Ingest.
type ingestion struct {
	hub     Hub
	in      Input
	log     *eventlog.Appender // opened for the first event, so that a wrong file creates nothing
	tracker *board.Tracker     // nil unless the source is a board
	unknown []string           // the unknown kinds that have had a warning
	counts  Ingested
}

func (g *ingestion) run(ctx context.Context) error {
	in := &g.in
	if in.Source == eventlog.Kanban {
		path, _ := source.RealPath(in.Path) // Read reports a path that leads nowhere.
		g.tracker = board.NewTracker(board.Scope{Board: path, RunID: in.RunID, Tasks: in.Tasks, Since: in.Since, Until: in.Until})
	}
	err := source.Read(ctx, in.Source, in.Path, in.RunID, func(r source.Record) error { return g.take(ctx, r) })
	if err != nil || g.tracker == nil {
		return err
	}
	// The statuses are read after the rows and under the log's lock, so that they are no
	// older than any row, or than what another ingest has saved.
	if err := g.openLog(ctx); err != nil {
		return err
	}
	if err := source.ReadTasks(ctx, in.Path, g.tracker.AddTask); err != nil {
		return err
	}
	return g.tracker.Save(ctx, g.hub.cardsPath())
}

func (g *ingestion) take(ctx context.Context, r source.Record) error {
	if r.Move != nil {
		g.tracker.AddMove(r.Move)
	}
	switch {
	case r.Bad != nil:
		g.counts.Bad++
		g.warn(r, r.Bad.Error())
	case r.Unfinished:
		g.counts.Unfinished = true
	case r.Event == nil:
		g.counts.Skipped++
		if r.Unknown && len(g.unknown) < maxUnknownKinds && !slices.Contains(g.unknown, r.Skipped) {
			g.unknown = append(g.unknown, r.Skipped)
			g.warn(r, fmt.Sprintf("the kind %.40q is unknown, and is skipped", r.Skipped))
		}
	case !g.in.wants(r.Event):
		g.counts.Filtered++
	default:
		return g.add(ctx, r.Event)
	}
	return nil
}

func (g *ingestion) openLog(ctx context.Context) (err error) {
	if g.log == nil {
		g.log, err = g.hub.log().Open(ctx, g.noteLogged)
	}
	return err
}

func (g *ingestion) noteLogged(e *eventlog.Event) {
	if g.tracker != nil {
		g.tracker.AddLogged(e)
	}
}

func (g *ingestion) add(ctx context.Context, e *eventlog.Event) error {
	if err := g.openLog(ctx); err != nil {
		return err
	}
	added, err := g.log.Add(e)
	if added {
		g.counts.New++
		g.noteLogged(e)
	} else {
		g.counts.Duplicate++
	}
	return err
}

func (g *ingestion) warn(r source.Record, what string) {
	unit := "line"
	if g.in.Source == eventlog.Kanban {
		unit = "row"
	}
	g.hub.warn("%s: %s %d: %s", g.in.Path, unit, r.Number, what)
}
