package keyindex

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

func TestKeyFormat(t *testing.T) {
	if got := new(record.Coder).Encode(&Key{1, 2, 256}); string(got) != "\x01\x02\xcd\x01\x00" {
		t.Errorf("stored as %x", got)
	}
}

// The hashes are few and lie around zero, so probes collide, run long and wrap
// around the end of the slots.
func TestAgreesWithAMap(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		var keys []Key
		x, model := New(int(seed), func(n uint32) Key { return keys[n] }), map[Key]uint32{}
		pick := func() Key { return Key{math.MaxUint32 - 8 + random.Uint32N(16), random.Uint32N(3), random.Uint32N(2)} }
		for range 2000 {
			switch key := pick(); random.IntN(3) {
			case 0:
				model[key], keys = uint32(len(keys)), append(keys, key)
				x.Put(key, model[key])
			case 1:
				x.Delete(key, model[key])
				delete(model, key)
			default:
				x.Delete(key, model[key]+1) // another number's, so it stays
			}
			key := pick()
			want, present := model[key]
			if got, ok := x.Get(key); ok != present || ok && got != want || x.count != len(model) {
				t.Fatalf("seed %d: Get(%v) = %d, %t; want %d, %t", seed, key, got, ok, want, present)
			}
		}
	}
}

func TestGivesBackItsRoom(t *testing.T) {
	const size, kept = 20_000, 100
	keyOf := func(n uint32) Key { return Key{n * 2654435761, n} }
	x := New(size, keyOf)
	room := len(x.slots)
	for n := range uint32(size) {
		x.Put(keyOf(n), n)
	}
	if len(x.slots) != room {
		t.Errorf("grew from %d to %d slots, though made for this size", room, len(x.slots))
	}
	for n := uint32(kept); n < size; n++ {
		x.Delete(keyOf(n), n)
	}
	if len(x.slots) > 4096 {
		t.Errorf("%d keys hold %d slots", kept, len(x.slots))
	}
	for n := range uint32(size) {
		if got, ok := x.Get(keyOf(n)); ok != (n < kept) || ok && got != n {
			t.Fatalf("Get(key %d) = %d, %t", n, got, ok)
		}
	}
}
