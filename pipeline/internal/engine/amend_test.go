package engine

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
)

func debounced(c *config.Config) { c.Pipeline.Coalesce.DebounceMS = 1000 }

func amendment(kind event.Kind, target string, e event.Event) event.Event {
	e.Kind, e.Target, e.Addressed = kind, target, kind == event.KindEdit
	return e
}

func TestAnEditThatMadeAQuestionIsAmendedInItsPlace(t *testing.T) {
	for _, deleter := range []string{"", "ana", event.UnknownSender, "bo"} {
		r := newRig(t, debounced)
		r.ingest(everything, aside("m", "c", "send 100"))
		r.ingest(everything, amendment(event.KindEdit, "m", aside("e1", "c", "@agent send 100")))
		r.ingest(everything, amendment(event.KindEdit, "m", aside("e2", "c", "@agent send 10")))
		r.restart()
		if deleter != "" {
			d := amendment(event.KindDelete, "m", aside("d", "c", ""))
			d.Sender.ID = deleter
			r.ingest(everything, d)
		}
		r.advance(1000)
		var texts []string
		for _, turn := range r.answer(event.StatusAccepted) {
			for _, e := range turn.Events {
				texts = append(texts, e.Text)
			}
		}
		r.want("deleted by "+deleter, texts, map[bool]string{true: "[@agent send 10]", false: "[]"}[deleter == "" || deleter == "bo"])
	}
}

func TestDeletingADeliveredMessageRetractsItsWaitingEdit(t *testing.T) {
	r := newRig(t, debounced)
	r.ingest(everything, direct("m", "c", "send 100"))
	r.advance(1000)
	r.answer(event.StatusAccepted)
	r.ingest(everything, amendment(event.KindEdit, "m", direct("e", "c", "send 10")), amendment(event.KindDelete, "m", direct("d", "c", "")))
	r.advance(1000)
	r.want("the turn, and the edit", []any{ids(r.answer(event.StatusAccepted)[0].Events), r.ended["e"].Reason}, "[[d] retracted_by_sender]")
}

func TestAMessageThatComesAfterItsEditWasSentIsNotSentToo(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, amendment(event.KindEdit, "m", direct("e", "c", "send 10")))
	r.answer(event.StatusAccepted)
	r.ingest(everything, direct("m", "c", "send 100"), direct("next", "c", "thanks"))
	turn := r.answer(event.StatusAccepted)[0]
	r.want("the next turn", []any{ids(turn.Events), turn.Context[0].Text, r.ended["m"].Rules}, "[[next] send 10 [edited]]")
}

func TestAnAlbumThatAnEditAddressesIsInteractive(t *testing.T) {
	r := newRig(t, nil)
	photo := aside("p", "c", "")
	photo.Group = "album"
	r.ingest(everything, photo, amendment(event.KindEdit, "p", aside("e", "c", "@agent look")))
	r.advance(1000)
	r.want("lane", r.answer(event.StatusAccepted)[0].Lane, event.LaneInteractive)
}

func TestAnyoneCanStopWorkThatIsStillInItsDebounce(t *testing.T) {
	r := newRig(t, debounced)
	ask, stop := aside("ask", "c", "do it"), aside("stop", "c", "/stop")
	ask.Addressed, stop.Sender.ID = true, "bo"
	r.ingest(everything, ask, stop)
	r.want("sent at once", ids(r.answer(event.StatusAccepted)[0].Events), "[stop]")
}

func TestACallThatWasCutShortSpendsNoAttemptAndTakesNoEdit(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("m", "c", "send 100"))
	r.Answered(r.calls[0].ID, Reply{NoHost: true, CutShort: true})
	r.calls = nil
	r.ingest(everything, amendment(event.KindEdit, "m", direct("e", "c", "send 10")))
	turn := r.answer(event.StatusAccepted)[0]
	r.want("the turn again", []any{turn.Attempt, turn.Events[0].Text}, "[1 send 100]")
}

func TestEditsPastTheLimitFollowAsTheirOwnEvents(t *testing.T) {
	r := newRig(t, unlimited)
	var events []event.Event
	for i := range 10_000/200 + 1 {
		events = append(events, direct(fmt.Sprint(i), "c", ""))
		for j := range 200 {
			events = append(events, amendment(event.KindEdit, fmt.Sprint(i), direct(fmt.Sprint(i, "/", j), "c", "")))
		}
	}
	r.ingest(stagesOnly, events...)
	r.restart()
	r.want("absorbed", r.state.Set.Absorbed(), 10_000)
	for r.advance(0); len(r.calls) > 0; {
		r.answer(event.StatusAccepted)
	}
	r.want("delivered, and absorbed", []any{r.state.Stats().Outcomes.Delivered, r.state.Set.Absorbed()}, []any{len(events), 0})
}

func TestARedrivenEditIsNotItsOwnSuccessor(t *testing.T) {
	r := newRig(t, debounced)
	r.ingest(everything, direct("m", "c", "send 100"))
	r.advance(1000)
	r.answer(event.StatusAccepted)
	r.ingest(everything, amendment(event.KindEdit, "m", direct("e", "c", "send 10")))
	_ = r.run(Input{}, func(s *State) (bool, error) {
		it := s.Set.Find(s.root.seed.Key(event.Ref{Source: "s", ID: "e"}))
		buffer := s.Set.BatchOf(it)
		s.OnUnreadable(it)
		s.Tidy(buffer)
		return s.dead.Redrive(&deadletter.Selection{All: true})
	})
	r.advance(0)
	r.advance(1000)
	r.want("delivered", ids(r.answer(event.StatusAccepted)[0].Events), "[e]")
}
