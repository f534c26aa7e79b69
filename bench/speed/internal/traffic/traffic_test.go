package traffic

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestWebhooksAreAsDescribed(t *testing.T) {
	const count = 20_000
	texts, conversations, keywords := map[string]bool{}, map[string]bool{}, 0
	for n := range count {
		e := Webhook(n, Conversations)
		if data, err := json.Marshal(e); err != nil || len(data) != EventBytes || Number(e.ID) != n {
			t.Fatalf("event %d reads as %d, and is %d bytes: %s, %v", n, Number(e.ID), len(data), data, err)
		}
		texts[e.Text], conversations[e.Conversation] = true, true
		if strings.Contains(e.Text, "failed") {
			keywords++
		}
	}
	if len(texts) != count || len(conversations) != Conversations || keywords < count/9 || keywords > count/7 {
		t.Errorf("%d texts, %d conversations, %d with a keyword", len(texts), len(conversations), keywords)
	}
}
