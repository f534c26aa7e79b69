package owner

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
)

// Each row of the table below adds itself to these, so they are declared first.
var (
	Methods    []Method                // in the table's order
	operations = map[string]servable{} // by name, for serving the inbox
)

// This is the table of methods. A row gives a method's name, who may call it, how
// its JSON argument is decoded, and what it does, whose result is its reply. The
// bus and its manifest, the inbox and the Go API all go through these rows.
// Contract 0.1's six come first, in its order.
var (
	ingest = newOperation("Ingest", storeArrivals)

	_        = onAnyInstance(ingest.name, anyone, (*Instance).callIngest)
	_        = onAnyInstance("Configure", operators, (*Instance).callConfigure)
	Stats    = onOwner("Stats", anyone, object[None](), inOneStep(stats))
	ListDead = onOwner("ListDead", operators, object[Page]("limit"), inOneStep(listDead))
	_        = onOwner("Redrive", operators, object[ID]("id"), redriveOne)
	Drain    = onOwner(drainName, operators, object[None](), drain)

	_             = onAnyInstance("IngestRaw", anyone, (*Instance).callIngestRaw)
	Explain       = onOwner("Explain", operators, object[OneEvent]("event", "event.source", "event.event_id"), inOneStep(explainEvent))
	GetDead       = onOwner("GetDead", operators, object[ID]("id"), inOneStep(getDead))
	RedriveAll    = onOwner("RedriveAll", operators, decodeRedriveAll, redriveAll)
	PurgeDead     = onOwner("PurgeDead", operators, decodePurgeDead, purgeDead)
	AddSilence    = onOwner("AddSilence", operators, decodeAddSilence, inOneStep(addSilence))
	ListSilences  = onOwner("ListSilences", operators, object[None](), inOneStep(listSilences))
	RemoveSilence = onOwner("RemoveSilence", operators, object[ID]("id"), inOneStep(removeSilence))
	ListEvents    = onOwner("ListEvents", operators, closedObject[event.Query], listEvents)
	ListTurns     = onOwner("ListTurns", operators, closedObject[event.TurnQuery], listTurns)
	Erase         = onOwner(eraseName, operators, closedObject[event.Erasure], erase)

	Feedback       = onOwner("Feedback", operators, decodeFeedback, giveFeedback)
	ForgetFeedback = onOwner("ForgetFeedback", operators, closedObject[event.FeedbackScope], inOneStep(forgetFeedback))
)

const (
	drainName = "Drain"
	eraseName = "Erase"
)

// isSlow reports whether a method may take minutes. The inbox keeps those apart from quick calls.
func isSlow(name string) bool { return name == drainName || name == eraseName }

// These are the arguments and replies that package event has no type for.
type (
	// None is an empty argument.
	None struct{}
	// An ID names a dead letter or a silence.
	ID struct {
		ID string `json:"id"`
	}
	// OneEvent names an event.
	OneEvent struct {
		Event event.Ref `json:"event"`
	}
	// A Page asks for part of a list.
	Page struct {
		After string `json:"after"`
		Limit uint32 `json:"limit"`
	}
	// A Selection names some dead letters, or all of them.
	Selection struct {
		IDs []string `json:"ids"`
		All bool     `json:"all"`
	}

	drained struct {
		Report event.DrainReport `json:"report"`
	}
	redriven[T bool | int] struct {
		Redriven T `json:"redriven"`
	}
	purged struct {
		Purged int `json:"purged"`
	}
	oneSilence struct {
		Silence event.Silence `json:"silence"`
	}
	silences struct {
		Silences []event.Silence `json:"silences"`
	}
	removed struct {
		Removed bool `json:"removed"`
	}
)

func drain(_ None, out *drained) *request { return &request{report: &out.Report} }

func stats(s *engine.State, _ None) (event.Stats, error) { return s.Stats(), nil }

func explainEvent(s *engine.State, in OneEvent) (event.Explanation, error) {
	return s.Inspector.Explain(in.Event)
}

func listDead(s *engine.State, in Page) (event.DeadPage, error) {
	return s.DeadLetters().ListDead(in.After, int(in.Limit))
}

func getDead(s *engine.State, in ID) (event.DeadLetter, error) {
	return s.DeadLetters().DeadLetter(in.ID)
}

func redriveOne(in ID, out *redriven[bool]) *request {
	return eachDead(Selection{IDs: []string{in.ID}}, (*deadletter.Letters).Redrive, func(n int) { out.Redriven = n > 0 })
}

func redriveAll(in Selection, out *redriven[int]) *request {
	return eachDead(in, (*deadletter.Letters).Redrive, func(n int) { out.Redriven = n })
}

func purgeDead(in Selection, out *purged) *request {
	return eachDead(in, (*deadletter.Letters).Purge, func(n int) { out.Purged = n })
}

// eachDead acts on dead letters, which may take several steps, and reports how many.
func eachDead(in Selection, act func(*deadletter.Letters, *deadletter.Selection) (bool, error), report func(int)) *request {
	selected := &deadletter.Selection{IDs: in.IDs, All: in.All}
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) {
		done, err := act(s.DeadLetters(), selected)
		report(selected.Count)
		return done, err
	}}}
}

func addSilence(s *engine.State, in event.Silence) (oneSilence, error) {
	added, err := s.Silencer.Add(in)
	return oneSilence{added}, err
}

func listSilences(s *engine.State, _ None) (silences, error) { return silences{s.Silencer.List()}, nil }

func removeSilence(s *engine.State, in ID) (removed, error) {
	return removed{s.Silencer.Remove(in.ID)}, nil
}
