package turns

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestTurnIDsAreEscapedAndBounded(t *testing.T) {
	e := &event.Event{ID: "a/b%\x00", Source: "s", Conversation: "c", Thread: new("t")}
	st.Equal(t, "escaped", turnID(event.LaneInteractive, e), "turn/interactive/c/t/s/a%2Fb%25%00")
	e.ID = strings.Repeat("i", 512)
	hashed := turnID(event.LaneInteractive, e)
	st.Equal(t, "hashed", []any{hashed[:1], len(hashed), hashed == strings.ToLower(hashed)}, []any{"~", 53, true})
}
