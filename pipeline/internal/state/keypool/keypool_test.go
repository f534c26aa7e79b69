package keypool_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keypool"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestOnlyItsOwnKeysHaveSlots(t *testing.T) {
	s := keypool.New("body/")
	st.Equal(t, "Key", s.Key(12), "body/12")
	for key, want := range map[string]bool{
		"body/0": true, "body/4294967295": true,
		"body/4294967296": false, "body/01": false, "body/+1": false, "body/": false, "12": false, "keys/1": false,
	} {
		slot, ok := s.Slot(key)
		if ok != want || ok && s.Key(slot) != key {
			t.Errorf("Slot(%q) = %d, %t", key, slot, ok)
		}
	}
}

func TestSlotsAreNeverSharedAndNeverDrift(t *testing.T) {
	for seed := range uint64(20) {
		random, s := st.Random(seed), keypool.New("x/")
		live, stale := []keypool.Slot{1, 4, 5}, map[keypool.Slot]bool{}
		taken := map[keypool.Slot]bool{}
		for _, slot := range live {
			s.Found(slot)
			taken[slot] = true
		}
		peak := 6
		for range 500 {
			switch op := random.IntN(5); {
			case op < 2:
				slot := s.Take()
				peak = max(peak, len(live)+1)
				if taken[slot] || int(slot) >= peak || len(stale) > 0 && !stale[slot] {
					t.Fatalf("seed %d: took %d with %v live and %v stale", seed, slot, live, stale)
				}
				delete(stale, slot)
				live, taken[slot] = append(live, slot), true
			case op < 4 && len(live) > 0:
				s.Retire(live[0])
				stale[live[0]], taken[live[0]], live = true, false, live[1:]
			default:
				left := max(0, len(stale)-2)
				s.Sweep(2, func(slot keypool.Slot) { delete(stale, slot) })
				st.Equal(t, "stale slots after a sweep", len(stale), left)
			}
			st.Equal(t, "Stale", s.Stale(), len(stale))
		}
	}
}
