package engine

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

// round has one thing happen, and then steps.
func (s *simulation) round() {
	rng := s.rng
	s.wall += pick[int64](rng, 0, 0, 20, 300, 1500, 6000)
	var tasks []*Task
	switch n := rng.IntN(100); {
	case n < 44:
		s.ingest()
		return
	case n < 45:
		s.erase()
		return
	case n < 48:
		tasks = append(tasks, s.operate())
	case n < 50:
		s.configure()
	case n < 52:
		s.wall += pick[int64](rng, -86_400_000, -3000, 1_900_000, 7_200_000)
		for _, u := range s.users {
			u.flakyUntil = 0 // A host that has not failed for an hour is trusted again.
		}
	case n < 55:
		s.absent = !s.absent && chance(rng, 50)
	case n < 56:
		s.restart()
	case n < 57:
		settled, _ := s.engine.Release(context.Background())
		s.user().settle(settled)
		s.restart()
	case n < 59:
		s.disk.current = rng.IntN(len(s.users))
	case n < 66:
		s.changeAgent()
	case n >= 94:
		tasks = append(tasks, s.teach())
	}
	s.step(tasks...)
}

func (s *simulation) ingest() {
	var events []event.Event
	if len(s.unsure) > 0 && chance(s.rng, 70) {
		events, s.unsure = s.unsure[0], s.unsure[1:]
	} else {
		for range pick(s.rng, 1, 1, 1, 1, 1, 1, 2, 2, 4, 12) {
			events = append(events, s.traffic.next(s.wall))
		}
	}
	var arrivals []Arrival
	for i := range events {
		size, err := eventjson.Check(&events[i])
		require(err == nil, "invented event: %v", err)
		arrivals = append(arrivals, ingress.Arrive(&events[i], size))
	}
	var results []event.IngestResult
	var u *user
	ok := s.step(&Task{Run: func(state *State) (bool, error) {
		u = s.user()
		return state.Ingest(arrivals, &results)
	}})
	if u != nil {
		u.ingested(results, ok, s.traffic.sent)
	}
	if !ok {
		s.unsure = append(s.unsure, events)
	}
}

// operate returns something that an operator does.
func (s *simulation) operate() *Task {
	kind, until := s.rng.IntN(4), uint64(s.wall+30_000)
	return &Task{Run: func(state *State) (bool, error) {
		switch kind {
		case 0:
			_, err := state.Silencer.Add(event.Silence{Sender: "bo", UntilMS: until})
			return true, err
		case 1:
			return state.dead.Purge(&deadletter.Selection{All: true})
		default:
			return state.dead.Redrive(&deadletter.Selection{All: true})
		}
	}}
}
