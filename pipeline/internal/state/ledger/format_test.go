package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

// Stores hold these positions, so none of them may ever change.
func TestStoredEndings(t *testing.T) {
	for i, want := range []string{
		"{ }", "{delivered turn}", "{context unaddressed}",
		"{digest rate_limited}", "{digest habituated}", "{digest noise}", "{digest lane_overflow}", "{digest over_budget}",
		"{dead host_rejected}", "{dead max_attempts}",
		"{dropped self_echo}", "{dropped sender_denied}", "{dropped sender_not_allowed}", "{dropped direct_messages_disabled}",
		"{dropped groups_disabled}", "{dropped bot_loop}", "{dropped retracted_by_sender}", "{dropped duplicate_redelivery}",
	} {
		st.Equal(t, fmt.Sprint("ending ", i), fmt.Sprint(endings[i]), want)
	}
}

func TestStoredRecords(t *testing.T) {
	var c record.Coder
	e, outcome := entry{1, keyindex.Key{2, 3, 4}, 5, 6}, Outcome{AtMS: 7, TurnID: "t", Lane: 2, Attempts: 8}
	st.Equal(t, "entries in a block", blockEntries, 256)
	st.Format(t, c.Encode(&keysRecord{9, pack([]entry{e})}), "09 c417 0100000000000000 02000000 03000000 04000000 0500 06")
	st.Format(t, c.Encode(&outcomesRecord{9, []Outcome{outcome, outcome}}),
		"09 92  c2 c40c 07 a174 02 08 c4050000000000  c3 c40b 07 a0 02 08 c4050000000000")
	st.Format(t, c.Encode(&openRow{9, e, outcome}), "09  01 020304 05 06  c40c 07 a174 02 08 c4050000000000")

	var row openRow
	st.Must(t, c.Decode(st.Hex(t, "09  01 020304 05 06  07 a174 02 08 000000"), &row))
	st.Equal(t, "a row of format 1", row, openRow{9, e, outcome})
	var block outcomesRecord
	st.Must(t, c.Decode(st.Hex(t, "09 dc0100  c2 07 a174 02 08 000000"+strings.Repeat("c3 07 a0 02 08 000000", 255)), &block))
	st.Equal(t, "a block of format 1", block, outcomesRecord{9, slices.Repeat([]Outcome{outcome}, 256)})

	st.Format(t, c.Encode(&Marks{Keys: 2, Outcomes: 3, Next: 4, Forgotten: 1}), "02 03 04 01")
	for _, impossible := range []Marks{{Keys: 1}, {Outcomes: 1}, {Next: 1 << 40}} {
		_, err := c.Next(c.Append(nil, &impossible), new(Marks))
		st.Equal(t, "the error", err, record.ErrDamaged)
	}
}

// exercise loads a ledger of a block and two rows, and uses all that it holds.
func exercise(t *testing.T, l *Ledger) {
	st.Must(t, l.Load())
	for _, n := range []uint64{0, 255, 256, 257} {
		_, err := l.Outcome(l.entry(n).key)
		st.Intact(t, err)
	}
	_, err := l.Verify()
	st.Must(t, err)
	s := stored{Ledger: l}
	for _, r := range []Retention{{OutcomeMS: 1 << 50, KeyMS: 1 << 50, Limit: 300}, {}} {
		l.Expire(r, 0)
		stats := s.stats()
		st.Equal(t, "outcomes accounted for", stats.Outcomes.Total()+stats.Expired+stats.Forgotten, 258)
	}
}

func FuzzBlock(f *testing.F) {
	s := newStored(f)
	s.add(258, 0)
	s.commit()
	keys, _, _ := record.Next(s.disk.Records["keys/0"])
	outcomes, _, _ := record.Next(s.disk.Records["fates/0"])
	f.Add(keys, outcomes)
	f.Fuzz(func(t *testing.T, keys, outcomes []byte) {
		s.disk.Records["keys/0"], s.disk.Records["fates/0"] = record.Append(nil, keys), record.Append(nil, outcomes)
		l := New(&Marks{Next: 258}, s.disk)
		s.disk.Load(t, st.Tables(l.Tables())...)
		st.Bounded(t, 16<<20, outcomes, func() { exercise(t, l) })
	})
}

func FuzzRows(f *testing.F) {
	s := newStored(f)
	s.add(258, 0)
	s.disk.Commit(f, s.Seal(nil))
	f.Add(st.Rows(f, st.Tables(s.Tables())...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		if l := New(&Marks{Next: 258}, s.disk); st.LoadRows(t, plain, st.Tables(l.Tables())...) {
			exercise(t, l)
		}
	})
}
