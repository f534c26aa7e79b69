package normalize_test

import (
	"fmt"
	"log"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

func ExampleEvents() {
	events, err := normalize.Events(normalize.Request{
		Format: "slack",
		Source: "channel:slack",
		Agent:  normalize.Agent{ID: "UBOT"},
		Body: []byte(`{"type": "event_callback", "team_id": "T1", "event": {"type": "message",
			"channel": "C1", "user": "U1", "ts": "1800000000.000100", "text": "<@UBOT> is the cache up?"}}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range events {
		fmt.Println(e.ID, e.Kind, e.Addressed, e.Text)
	}
	// Output: T1:C1:1800000000.000100 mention true <@UBOT> is the cache up?
}
