package engine

import (
	"maps"
	"slices"
)

// intake is what the state knows of the callers' tasks.
type intake struct {
	running *Task
	// reserved holds the room in the backlog that each unfinished Ingest was promised
	// and has not used yet. Without it, overlapping calls would all count on the same room.
	reserved map[*Task]backlog
}

// A backlog is a number of events and their size.
type backlog struct{ events, bytes uint64 }

// reserve sets the room that the running task still needs.
func (in *intake) reserve(room backlog) {
	if in.reserved == nil {
		in.reserved = map[*Task]backlog{}
	}
	in.reserved[in.running] = room
}

// runTasks runs the tasks in order, as far as the step has room. It returns those
// whose turn came.
func (s *State) runTasks(tasks []*Task) []*Task {
	// A task that has finished, or whose caller has left, needs no more room.
	maps.DeleteFunc(s.intake.reserved, func(t *Task, _ backlog) bool { return t.Done || !slices.Contains(tasks, t) })
	s.allow(intakeBytes)
	for i, t := range tasks {
		if s.room() {
			s.runTask(t)
			continue
		}
		// Callers put new tasks first, so the last has waited longest. It gets a share of
		// its own, or a stream of small tasks could keep a large one from ever finishing.
		if last := tasks[len(tasks)-1]; last.Begun && s.err == nil {
			s.allow(shareBytes)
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
		s.more = true
	}
}
