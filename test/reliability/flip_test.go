package reliability

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

var flips = flag.Int("flips", 12, "how many damaged copies of a store to run on")

// TestAFlippedBit runs the library on copies of a store with one bit changed.
// Whichever it is, the process lives, the agent gets no altered event, and any
// harm is reported: by the module, and beforehand by the check. A copy is refused
// only for damage to SQLite's own structure, and then a repair makes it run.
func TestAFlippedBit(t *testing.T) {
	t.Parallel()
	intact, rng, results := sampleStore(t), rand.New(rand.NewPCG(3, 3)), map[string]int{}
	records := salvage(t, place(t, intact))
	rounds := roundsOf(*flips)
	for i := range rounds {
		at, bit := rng.IntN(len(intact)), rng.IntN(8)
		switch i % 3 {
		case 0: // The start of a page is the structure of the file.
			at = at - at%pageBytes + rng.IntN(32)
		case 1: // Zeros are mostly unused space.
			for intact[at] == 0 {
				at = rng.IntN(len(intact))
			}
		}
		t.Run(fmt.Sprintf("byte %d bit %d", at, bit), func(t *testing.T) {
			file := bytes.Clone(intact)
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
			if err != nil {
				if oneValueDiffers(salvage(t, place(t, file)), records) {
					t.Errorf("the damage lies within one record, and yet: %v", err)
				}
				result = "refused; after a repair, " + runRepaired(t, file)
			}
			results[result]++
		})
	}
	t.Logf("%d flips in %d bytes: %v", rounds, len(intact), results)
}

// salvage returns the records of a file, however damaged.
func salvage(t *testing.T, path string) map[string][]byte {
	records := map[string][]byte{}
	must(t, sqlite.Salvage(t.Context(), "sqlite:"+path, func(key string, value []byte) error {
		records[key] = value
		return nil
	}))
	return records
}

// oneValueDiffers reports whether the only difference is in one byte of one value.
func oneValueDiffers(got, want map[string][]byte) bool {
	differing := 0
	for key, value := range want {
		if len(got[key]) != len(value) {
			return false
		}
		for i := range value {
			if got[key][i] != value[i] {
				differing++
			}
		}
	}
	return differing == 1
}

// runRepaired repairs a damaged file into a new one, and runs the library on that. Any
// harm must be among the losses that the repair reports.
func runRepaired(t *testing.T, file []byte) (result string) {
	from, path := "sqlite:"+place(t, file), storePath(t)
	to, err := sqlite.Open(t.Context(), "sqlite:"+path)
	must(t, err)
	salvaged, err := pipeline.Repair(t.Context(), func(visit func(string, []byte) error) error {
		return sqlite.Salvage(t.Context(), from, visit)
	}, to)
	must(t, errors.Join(err, to.Close()))
	if len(salvaged.Lost) > 0 {
		t.Log(salvaged.Lost)
		h := newHost(t).start(onStore(path))
		h.ingest(event.Accepted, message("new"))
		h.settle()
		return "a loss that it reported"
	}
	result, err = runDamaged(t, path)
	if result != "no harm" {
		t.Errorf("the repair reported no loss, but then: %s: %v", result, err)
	}
	return result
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
