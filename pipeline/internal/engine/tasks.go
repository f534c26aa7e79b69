package engine

import (
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

// A Task is a caller's request. Run does as much of it as the step has room
// for. Its error is the task's own answer, and does not fail the step.
type Task struct {
	Run  func(*State) (done bool, err error)
	Done bool
	Err  error
	// Begun says that a step which ran the task has been committed.
	Begun bool
}

// intakeBytes is the tasks' share of a step.
const intakeBytes = 768 << 10

// intake is what the state knows of the callers' tasks.
type intake struct {
	running *Task
	// reserved holds the room in the backlog that each unfinished Ingest was promised
	// and has not used yet. Without it, overlapping calls would all count on the same room.
	reserved map[*Task]ingress.Size
}

// reserve sets the room that the running task still needs.
func (in *intake) reserve(room ingress.Size) {
	if in.reserved == nil {
		in.reserved = map[*Task]ingress.Size{}
	}
	in.reserved[in.running] = room
}

// runTasks runs the tasks in order, as far as the step has room. It returns those
// that it ran.
func (s *State) runTasks(tasks []*Task) []*Task {
	// A task that has finished, or whose caller has left, needs no more room.
	maps.DeleteFunc(s.intake.reserved, func(t *Task, _ ingress.Size) bool { return t.Done || !slices.Contains(tasks, t) })
	s.Allow(intakeBytes)
	for i, t := range tasks {
		if s.Room() {
			s.runTask(t)
			continue
		}
		// Callers put new tasks first, so the last has waited longest. It gets a share of
		// its own, or a stream of small tasks could keep a large one from ever finishing.
		if last := tasks[len(tasks)-1]; last.Begun && s.Err == nil {
			s.Allow(backlog.ShareBytes)
			s.runTask(last)
		}
		return tasks[:i]
	}
	return tasks
}

func (s *State) runTask(t *Task) {
	s.intake.running = t
	done, err := t.Run(s)
	t.Done, t.Err = done || err != nil, err
	s.intake.running = nil
	if t.Done {
		delete(s.intake.reserved, t)
	} else {
		s.More = true
	}
}

// Arrived is an event that was ingested, whatever its result.
type Arrived struct {
	Event  *event.Event
	Result event.IngestResult
}

// Ingest validates, deduplicates and stores the arrivals that have no result
// yet, as far as the step has room, and appends their results.
func (s *State) Ingest(arrivals []Arrival, results *[]event.IngestResult) (done bool, err error) {
	if len(*results) == 0 {
		if err := s.ingress.CheckRoom(arrivals, s.intake.promisedToOthers()); err != nil {
			return true, err
		}
	}
	for _, a := range arrivals[len(*results):] {
		if !s.Room() {
			s.intake.reserve(ingress.SizeOf(arrivals[len(*results):]))
			return false, nil
		}
		a = s.ingress.WithOwnID(a)
		result := s.ingress.Accept(a)
		*results = append(*results, result)
		if s.engine.options.Arrivals && !s.repeatsErased(result) || result.Disposition == event.Dropped {
			s.effects.Arrived = append(s.effects.Arrived, Arrived{a.Event, result})
		}
	}
	return true, nil
}

// repeatsErased reports whether an arrival is a duplicate of an event that has been erased,
// retracted or forgotten. Recording it would put that event's text back in the journal.
func (s *State) repeatsErased(result event.IngestResult) bool {
	return result.Disposition == event.Duplicate && (!s.Recent.MayHave(result.Event) || s.Ledger.Retracted(s.Seed.Key(result.Event)))
}

// promisedToOthers returns the room that every task but the running one still needs.
func (in *intake) promisedToOthers() (total ingress.Size) {
	for task, room := range in.reserved {
		if task != in.running {
			total.Events, total.Bytes = total.Events+room.Events, total.Bytes+room.Bytes
		}
	}
	return total
}
