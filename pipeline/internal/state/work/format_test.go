package work_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Stores hold the numbers in this file, so none of them may ever change.

func TestStoredNumbers(t *testing.T) {
	st.Equal(t, "places", []work.Place{
		work.Ingress, work.Buffer, work.Classify, work.Cadence, work.Digest, work.Turn, work.Dead, work.Ambient, work.Context, work.Early,
	}, []work.Place{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
	st.Equal(t, "lanes", []work.Lane{work.Interactive, work.Actionable, work.Background, work.DigestLane, work.Interrupts, work.RedrivenSlot},
		[]work.Lane{0, 1, 2, 3, 4, 5})
	st.Equal(t, "batch flags", []work.BatchFlags{
		work.Closed, work.Swept, work.Addressed, work.Gathering, work.QuietHeld, work.Attempted, work.InFlight, work.Rejected, work.Charged,
	}, []work.BatchFlags{1, 2, 4, 8, 16, 32, 64, 128, 256})
	st.Equal(t, "item flags", []work.ItemFlags{work.Settled, work.Copy, work.Unacked, work.Ungated, work.Heard},
		[]work.ItemFlags{1, 2, 4, 8, 16})
	for lane, name := range []event.Lane{"interactive", "actionable", "background", "digest", "interactive"} {
		st.Equal(t, "the lane's name", work.Lane(lane).Name(), name)
	}

	names := []event.Rule{
		"keyword", "burst", "album", "edited", "absorbed", "bot_turns", "reserve", "interrupt", "follow_up", "quiet_hours",
		"silenced", "redriven", "unreadable",
	}
	for bit, rule := range []work.Rules{
		work.Keyword, work.Burst, work.Album, work.Edited, work.Absorbed, work.BotTurns, work.Reserve, work.Interrupt,
		work.FollowUp, work.QuietHours, work.Silenced, work.Redriven, work.Unreadable,
	} {
		st.Equal(t, "the rule", rule, 1<<bit)
		st.Equal(t, "its name", rule.Names(), names[bit:bit+1])
	}
}

var deferrals = []event.Reason{"rate_limited", "habituated", "noise", "lane_overflow", "scheduled_cadence", "over_budget", "retry_requested"}

func TestStoredHistories(t *testing.T) {
	var c record.Coder
	check := func(h work.History, format1, format2 string) {
		t.Helper()
		st.Format(t, c.Encode(&h), format2)
		for _, stored := range []string{format1, format2} {
			var loaded work.History
			st.Must(t, c.Decode(st.Hex(t, stored), &loaded))
			st.Equal(t, stored, loaded, h)
		}
	}
	for i, reason := range deferrals {
		var v work.History
		v.Defer(reason)
		check(v, fmt.Sprintf("%02x 00 00", i+1), fmt.Sprintf("c405 %02x 00 00 00 00", i+1))
	}
	for i, class := range []event.Class{"", "noise", "fyi", "actionable", "urgent"} {
		v := work.History{Rules: work.Keyword}
		v.Defer("noise")
		v.Defer("rate_limited")
		v.SetScore(9, event.Terms{Base: 1, Source: -2, Addressed: 3, Direct: 4, KnownContact: 5, Keyword: 6, Age: -7}, 8)
		v.SetClass(class)
		check(v, fmt.Sprintf("0b 01 0a 08 %02x 01fe03040506f9", i), fmt.Sprintf("c411 13 01 00 00 0a 08 %02x 09 01fe03040506f90000", i))
	}
	var noted work.History
	noted.NoteFigure("x", 5)
	noted.Note("y")
	noted.SetLane(work.Background)
	const stored = "c40b 00 00 03 02 a178 05 a179 00 00"
	check(noted, stored, stored)
}

func TestStoredRows(t *testing.T) {
	var c record.Coder
	st.Format(t, c.Encode(&work.Item{Body: 1, At: 2, Key: keyindex.Key{3, 4, 5}, Size: 6, Source: 7, Flags: 8}),
		"01 02 030405 06 07 08 00 c405 0000000000")
	b := &work.Batch{Place: 5, Lane: 2, Slot: 1, Flags: 32, Conversation: 6, Thread: 7, Order: 8, Due: 9}
	st.Format(t, c.Encode(b), "05 02 01 20 06 07 08 09 00 c2")
	*b.Extra() = work.Extra{
		Key: 1, Schedule: 2, Since: 3, Bytes: 4, Context: 5, Attempts: 6, Crashes: 7, Caller: 8, Call: 9, Origin: 5, Reason: "r", TurnID: "t",
		LastError: "e", FailedRound: 1, FailedAt: 2, TriedRound: 3, WaitingSince: 4, Redriven: true, Strikes: 5,
	}
	st.Format(t, c.Encode(b), "05 02 01 20 06 07 08 09 00 c3 010203040506070809 05 a172 a174 a165 01020304 c3 c2 c2 05")
	for _, outOfRange := range [][]byte{{10}, {0, 4}, {0, 0, 6}} {
		st.Equal(t, "the error", c.Decode(outOfRange, new(work.Batch)), record.ErrDamaged)
	}
	st.Equal(t, "an unknown class", c.Decode([]byte{0, 0, 1, 0, 5}, new(work.History)), record.ErrDamaged)
	st.Equal(t, "an unknown reason", c.Decode(st.Hex(t, "c401 0f"), new(work.History)), record.ErrDamaged)
	st.Equal(t, "an unknown lane", c.Decode(st.Hex(t, "c403 00 00 05"), new(work.History)), record.ErrDamaged)
	st.Equal(t, "a gap among the reasons", c.Decode([]byte{7 << 3}, new(work.History)), record.ErrDamaged)
}

func TestStoredHashes(t *testing.T) {
	e := st.Message("")
	if n := st.Seed.Names(e); n.Thread != n.Conversation {
		t.Error("an event outside any thread is not in its conversation's")
	}
	e.Thread = new("t")
	st.Equal(t, "names, key and pair", fmt.Sprintf("%x %x %x", st.Seed.Names(e), st.Seed.Key(e.Ref()), work.Pair(1, 2)),
		"{20eb18b129aef9b0 8a16e22561599133 af19fc86933db7 398349e9c30e7a8c} [3c179aff 26c28c54 24dd4ba0] 7ee86c281446bef")
	if st.Seed.Key(event.Ref{Source: "a:b", ID: "c"}) == st.Seed.Key(event.Ref{Source: "a", ID: "b:c"}) {
		t.Error("a source and an id run together")
	}
}
