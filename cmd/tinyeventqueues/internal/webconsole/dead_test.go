package webconsole_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestADamagedDeadLetterSaysSo(t *testing.T) {
	item := event.DeadItem{ID: "agent.dead/1", Origin: "agent.ingress", Reason: "unreadable ingress envelope", Events: []event.Ref{}}
	tab := openWithReplies(t, "dead", map[string]any{
		"Stats":    event.Stats{Queues: []event.QueueDepth{{Dead: 1}}},
		"ListDead": event.DeadPage{Dead: []event.DeadItem{item}},
		"GetDead":  event.DeadLetter{DeadItem: item},
	})
	if row := tab.Await(`document.querySelector("#dead-list summary").innerText`); !strings.Contains(row, "No readable event") {
		t.Errorf("the row says %q", row)
	}
	tab.Press(item.Reason)
	tab.See("This turn has no summary, because the store is damaged")
}
