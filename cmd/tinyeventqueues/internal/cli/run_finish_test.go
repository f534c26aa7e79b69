package cli

import (
	"os"
	"os/signal"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The runtime makes its signal channels at their first use, and crashes later if that
// was inside a synctest bubble. So the first use is here, whichever tests are chosen.
func init() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	signal.Stop(signals)
}

func TestRunLeavesTurnsInTheStoreWhenTheAgentStaysDown(t *testing.T) {
	inScratch(t)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		teq(t, line("a", event.KindMention, "hi"), "run", exitingWith("3")...).
			want(1, "the agent is still down", "exit status 3", "They stay in the store")
		if took := time.Since(start); took < downWait || took > 2*downWait {
			t.Errorf("run took %v", took)
		}
		if turns := decode[event.Turn](teq(t, "", "run").want(0)); len(turns) != 1 {
			t.Errorf("the next run delivers %+v", turns)
		}
	})
}

func TestRunWaitsForAnAgentThatIsDownIfLeavingIsNotWantedOrLosesTurns(t *testing.T) {
	for _, flags := range []string{"--storage memory:", "--until empty"} {
		t.Run(flags, func(t *testing.T) {
			inScratch(t)
			writeFile(t, "a.json", `{"version":1,"delivery":{"give_up_after_ms":300000}}`)
			synctest.Test(t, func(t *testing.T) {
				teq(t, line("a", event.KindMention, "hi"), "run --attention a.json "+flags, exitingWith("3")...).
					want(0, "the agent is down", "a turn is dead")
			})
		})
	}
}
