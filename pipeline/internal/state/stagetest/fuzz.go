package stagetest

import (
	"errors"
	"runtime/metrics"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A fuzzer cannot guess a checksum, so it is given plain entries: each is one
// byte of length and a payload. Frame makes stored entries of them.

// Frame gives each plain entry its checksum, and counts them.
func Frame(plain []byte) (stored []byte, entries int) {
	for ; len(plain) > 0; entries++ {
		end := min(1+int(plain[0]), len(plain))
		stored, plain = record.Append(stored, plain[1:end]), plain[end:]
	}
	return stored, entries
}

// Plain is the inverse of Frame.
func Plain(t testing.TB, stored []byte) (plain []byte) {
	t.Helper()
	for len(stored) > 0 {
		payload, rest, err := record.Next(stored)
		if err != nil || len(payload) > 255 {
			t.Fatalf("an entry of %d bytes has no plain form: %v", len(payload), err)
		}
		plain, stored = append(append(plain, byte(len(payload))), payload...), rest
	}
	return plain
}

// Rows returns the rows of tables that were never saved, as plain entries.
func Rows(t testing.TB, tables ...table.Table) []byte {
	t.Helper()
	segment := table.NewLog(new(table.Span), tables...).Seal(nil, false)[0].Value
	_, rows, err := record.Next(segment)
	Must(t, err)
	return Plain(t, rows)
}

type header struct{ number, entries int }

func (h *header) Fields(c *record.Coder) {
	record.Int(c, &h.number)
	record.Int(c, &h.entries)
}

// slabBytes is the most that growing a slab to its highest ID allocates.
const slabBytes = 256 << 20

// LoadRows loads plain entries into tables, and reports whether they were intact.
func LoadRows(t testing.TB, plain []byte, tables ...table.Table) (intact bool) {
	t.Helper()
	rows, entries := Frame(plain)
	d := NewDisk()
	d.Records["state/0"] = append(new(record.Coder).Append(nil, &header{0, entries}), rows...)
	Bounded(t, slabBytes, plain, func() { intact = Intact(t, table.NewLog(&table.Span{Next: 1}, tables...).Load(d)) })
	return intact
}

// Intact reports whether err is nil, and stops the test if it is anything else
// but damage.
func Intact(t testing.TB, err error) bool {
	t.Helper()
	if !errors.Is(err, record.ErrDamaged) {
		Must(t, err)
	}
	return err == nil
}

// Bounded stops the test if decode allocates more than base bytes beyond a
// fixed multiple of its input.
func Bounded(t testing.TB, base int, input []byte, decode func()) {
	t.Helper()
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	decode()
	if bytes := allocated() - before; bytes > uint64(base+1024*len(input)) {
		t.Fatalf("decoding %d bytes allocated %d", len(input), bytes)
	}
}
