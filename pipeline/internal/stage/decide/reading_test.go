package decide_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestAShippedKeywordCountsWhereItIsMeant(t *testing.T) {
	p, padding := st.Policy(t), strings.Repeat("lorem ipsum ", 500)
	for text, want := range map[string]bool{
		"all is calm": false, "it failed": true, "0 failed": false,
		padding + "it failed " + padding: true, padding + "it failed " + padding + "Unsubscribe": false,
	} {
		st.Equal(t, text[len(text)-8:], st.Facts(p, st.Trigger(text), 0).HasKeyword(), want)
	}
}

func TestPromoteRaisesAnEventToAFailureAndNoHigher(t *testing.T) {
	for before, after := range map[event.Terms]int{{Importance: -5}: 20, {Keyword: 20}: 0, {Importance: 40}: 40} {
		f := decide.Facts{Policy: st.Policy(t), Terms: before}
		f.Promote()
		st.Equal(t, "the importance", []any{f.Terms.Importance, f.IsPromoted()}, []any{after, true})
	}
}

func TestAPersonSpeaksToTheAgentOnlyIfItIsAddressed(t *testing.T) {
	for e, want := range map[*event.Event]bool{st.Message(""): false, st.Message("", st.Direct): true, st.Message("", st.Direct, st.Bot): false} {
		st.Equal(t, "IsPersonToAgent", st.Facts(st.Policy(t), e, 0).IsPersonToAgent(), want)
	}
}
