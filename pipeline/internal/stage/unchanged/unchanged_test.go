package unchanged_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/unchanged"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestAnEditCountsOnlyIfItChangesWhatTheAgentWasGiven(t *testing.T) {
	p, m := st.Policy(t), unchanged.New()
	same := func(e *event.Event, heard bool, now int64) bool {
		f := st.Facts(p, e, now)
		f.Heard = heard
		return m.KeepAsContext(f) == decide.Context().By(event.RuleUnchanged)
	}
	edit := func(e *event.Event) { e.Kind, e.ID, e.Target = event.KindEdit, "edit", "1" }
	photo := func(e *event.Event) { e.Media = []event.Media{{URI: "1.jpg"}} }

	same(st.Message("3 boxes"), false, 0)
	st.Equal(t, "an edit of what was only context", same(st.Message("3 boxes", edit), true, 0), false)
	before := m
	m = unchanged.New()
	st.Restart(t, st.Tables(before.Table()), st.Tables(m.Table()))
	st.Equal(t, "the same text, hours later", same(st.Message("3 boxes", edit), true, 5*st.Hour), true)
	st.Equal(t, "another text", same(st.Message("4 boxes", edit), true, 5*st.Hour), false)
	st.Equal(t, "the first text again", same(st.Message("3 boxes", edit), true, 5*st.Hour), false)
	st.Equal(t, "with a photo", same(st.Message("3 boxes", edit, photo), true, 5*st.Hour), false)

	applied := st.Message("5 boxes")
	m.Remember(p, applied, st.Seed.Names(applied), st.At(6*st.Hour).Now)
	st.Equal(t, "the text of an edit that was applied", same(st.Message("5 boxes", edit), true, 6*st.Hour), true)
	st.Equal(t, "after the memory has lapsed", same(st.Message("5 boxes", edit), true, 60*st.Hour), false)
}
