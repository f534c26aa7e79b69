package sqlite

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// BenchmarkCommit has the shape of a pipeline's step: the head, under a
// condition, and three records from a small set of keys.
func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{300, 30_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			s := open(b, scratch(b))
			var head []byte
			for i := 0; b.Loop(); i++ {
				next, slot := []byte(strconv.Itoa(i)), strconv.Itoa(i%64)
				fill := bytes.Repeat([]byte{byte(i), byte(i >> 8)}, size)
				must(b, s.Commit(b.Context(), storage.Batch{
					Conditions: []storage.Condition{{Key: "head", Value: head}},
					Writes: []storage.Write{
						{Key: "head", Value: next},
						{Key: "body/" + slot, Value: fill[:size+i%7]},
						{Key: "state/" + slot, Value: fill[:size/3+i%5]},
						{Key: "index/" + slot, Value: fill[:size/3]},
					},
				}))
				head = next
			}
		})
	}
}

// BenchmarkScan loads 32 MiB of state that lies among as many bytes of bodies.
func BenchmarkScan(b *testing.B) {
	const records, size = 512, 64 << 10
	s := open(b, scratch(b))
	for i := range records {
		must(b, write(b, s, "state/"+strconv.Itoa(i), make([]byte, size)))
		must(b, write(b, s, "body/"+strconv.Itoa(i), make([]byte, size)))
	}
	b.SetBytes(records * size)
	for b.Loop() {
		must(b, s.Scan(b.Context(), "state/", func(string, []byte) error { return nil }))
	}
}
