package silence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/silence"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestCheckNamesWhatIsWrong(t *testing.T) {
	long := strings.Repeat("x", 513)
	for s, want := range map[event.Silence]string{
		{Source: "*", Comment: long[1:], UntilMS: 11}: "<nil>",
		{Comment: "all of it", UntilMS: 11}:           "a silence needs",
		{Source: "a*b", UntilMS: 11}:                  "source:",
		{Sender: "ana", UntilMS: 10}:                  "until_ms:",
		{Sender: "\xff", UntilMS: 11}:                 "sender:",
		{Conversation: long, UntilMS: 11}:             "conversation_key:",
		{Sender: "ana", Comment: long, UntilMS: 11}:   "comment:",
	} {
		if got := fmt.Sprint(silence.Check(s, 10)); !strings.HasPrefix(got, want) {
			t.Errorf("Check = %s, want %s", got, want)
		}
	}
}

func catches(s *silence.Silences, e *event.Event, wall int64) bool {
	return s.Digest(st.Facts(nil, e, wall)) == decide.Digest(event.ReasonNoise).By(event.RuleSilenced)
}

func TestASilenceCatchesWhatMatchesAllOfItsFields(t *testing.T) {
	for added, want := range map[event.Silence]bool{
		{Source: "channel:irc"}:             true,
		{Source: "channel:*"}:               true,
		{Conversation: "ops"}:               true,
		{Sender: "ana"}:                     true,
		{Conversation: "op*", Sender: "A*"}: true,

		{Source: "channel:"}:                       false,
		{Conversation: "op"}:                       false,
		{Source: "channel:irc", Sender: "bo"}:      false,
		{Conversation: "elsewhere", Sender: "ana"}: false,
	} {
		s, e := silence.New(new(uint64)), st.Message("")
		added.UntilMS = 10
		s.Add(added, 0)
		st.Equal(t, fmt.Sprint(added), []bool{catches(s, e, 9), catches(s, e, 10)}, []bool{want, false})
	}
}

func TestIDsAreNeverUsedAgainAndSurviveARestart(t *testing.T) {
	last := new(uint64)
	before, s := silence.New(last), silence.New(last)
	kept := event.Silence{ID: "s2", Source: "a", Conversation: "b", Sender: "c", UntilMS: 20, Comment: "d"}
	first, _ := before.Add(event.Silence{Sender: "ana", UntilMS: 10}, 0)
	before.Add(kept, 0)
	st.Equal(t, "removing twice", []bool{before.Remove(first, 0), before.Remove(first, 0)}, []bool{true, false})
	before.Add(event.Silence{ID: "chosen", Sender: "c", UntilMS: 10}, 0)
	rows := st.Rows(t, before.Table())
	st.Format(t, rows, "0a 0001c3 03 a0 a0 a163 0a a0  0d 0002c3 02 a161 a162 a163 14 a164")

	st.LoadRows(t, rows, s.Table())
	st.Equal(t, "the list", s.List(0), []event.Silence{kept, {ID: "s3", Sender: "c", UntilMS: 10}})
	st.Equal(t, "the list later", s.List(10), []event.Silence{kept})
	st.Equal(t, "removing one that has ended", s.Remove("s3", 10), false)
}

func TestOnlySilencesInForceCountTowardsTheLimit(t *testing.T) {
	s := silence.New(new(uint64))
	st.Equal(t, "caught by none", catches(s, st.Message(""), 0), false)
	for i := range silence.Limit + 1 {
		if _, ok := s.Add(event.Silence{Sender: "ana", UntilMS: 10}, 0); ok != (i < silence.Limit) {
			t.Fatalf("silence %d added: %t", i+1, ok)
		}
	}
	id, _ := s.Add(event.Silence{Sender: "ana", UntilMS: 20}, 10)
	st.Equal(t, "the id once they have ended", id, "s1001")
}

// Whatever rows were stored, a silence that is listed catches its events until
// it is removed, and no other does.
func FuzzRows(f *testing.F) {
	const now = 10
	seed := silence.New(new(uint64))
	seed.Add(event.Silence{Source: "channel:*", Conversation: "ops", UntilMS: now + 1, Comment: "noisy"}, 0)
	seed.Add(event.Silence{Sender: "ana", UntilMS: now}, 0)
	f.Add(st.Rows(f, seed.Table()))
	f.Fuzz(func(t *testing.T, plain []byte) {
		s := silence.New(new(uint64))
		if !st.LoadRows(t, plain, s.Table()) {
			return
		}
		listed := s.List(now)
		s.Expire(now)
		st.Equal(t, "what Expire leaves", s.List(0), listed)
		for _, l := range listed {
			e := &event.Event{Source: l.Source, Conversation: l.Conversation, Sender: event.Sender{ID: l.Sender}}
			st.Equal(t, l.ID+" is in force, and catches", l.UntilMS > now && catches(s, e, now), true)
		}
		for _, l := range listed {
			st.Equal(t, "removing "+l.ID, s.Remove(l.ID, now), true)
		}
		st.Equal(t, "caught with none left", catches(s, st.Message(""), 0), false)
	})
}
