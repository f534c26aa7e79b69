package reliability

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var flips = flag.Int("flips", 12, "how many damaged copies of a store to run on")

// TestAFlippedBit runs the library on copies of a store with one bit changed.
// Whichever it is, the process lives, the agent gets no altered event, and any
// harm is reported: by the module, and beforehand by the check.
func TestAFlippedBit(t *testing.T) {
	t.Parallel()
	sound, rng, results := sampleStore(t), rand.New(rand.NewPCG(3, 3)), map[string]int{}
	for i := range *flips {
		at, bit := rng.IntN(len(sound)), rng.IntN(8)
		switch i % 3 {
		case 0: // The start of a page is the structure of the file.
			at = at - at%pageBytes + rng.IntN(32)
		case 1: // Zeros are mostly unused space.
			for sound[at] == 0 {
				at = rng.IntN(len(sound))
			}
		}
		t.Run(fmt.Sprintf("byte %d bit %d", at, bit), func(t *testing.T) {
			file := bytes.Clone(sound)
			file[at] ^= 1 << bit
			path := place(t, file)
			found := diagnose(t, path)
			result, err := runDamaged(t, path)
			if err != nil && !strings.Contains(err.Error(), "storage: ") {
				t.Errorf("the error does not blame the storage: %v", err)
			}
			if result != "no harm" && found == "" {
				t.Errorf("the check found nothing, but then: %s: %v", result, err)
			}
			results[result]++
		})
	}
	t.Logf("%d flips in %d bytes: %v", *flips, len(sound), results)
}

func runDamaged(t *testing.T, path string) (result string, err error) {
	h := newHost(t)
	if err := h.tryStart(onStore(path)); err != nil {
		return "refused at start", err
	}
	pending := append([]event.Event{message("new")}, samplePending...)
	if _, err := h.tryIngest(pending[0]); err != nil {
		return "calls fail", err
	}
	var stats event.Stats
	h.await("the work to drain", func() bool {
		stats, err = try[event.Stats](h, "Stats", object{})
		return err != nil || stats.Held.Total() == 0
	})
	delivered := h.delivered()
	for _, e := range pending {
		if got, ok := delivered[e.ID]; ok {
			equal(t, "a delivered event", string(encode(got)), string(encode(e)))
		} else if err == nil && h.explain(e).DeadLetter == "" {
			t.Errorf("%s is neither delivered nor a dead letter", e.ID)
		}
	}
	if err != nil {
		return "calls fail", err
	}
	resent, err := h.tryIngest(sampleSettled...)
	switch {
	case err != nil:
		return "calls fail", err
	case stats.Outcomes.Dead > 0:
		return "dead letters", nil
	case resent[event.Duplicate] < len(sampleSettled):
		return "duplicates forgotten", nil
	}
	return "no harm", nil
}
