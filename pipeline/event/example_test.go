package event_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A program behind "tinyeventqueues run --exec" reads its turn like this.
func ExampleTurn() {
	const line = `{"turn_id": "turn/interactive/ops//channel:chat/2", "lane": "interactive", "conversation_key": "ops", "attempt": 1,
		"context": [{"event_id": "1", "source": "channel:chat", "sender": {"id": "bo"}, "text": "the cache is slow"}],
		"events": [{"event_id": "2", "source": "channel:chat", "sender": {"id": "ana"}, "text": "@agent restart it"}]}`
	var turn event.Turn
	if err := json.Unmarshal([]byte(line), &turn); err != nil {
		log.Fatal(err)
	}
	for _, e := range turn.Context {
		fmt.Printf("overheard %s: %s\n", e.Sender.ID, e.Text)
	}
	for _, e := range turn.Events {
		fmt.Printf("asked by %s: %s\n", e.Sender.ID, e.Text)
	}
	// Output:
	// overheard bo: the cache is slow
	// asked by ana: @agent restart it
}

// A host that is busy asks for the turn again in a minute.
func ExampleAnswer() {
	reply, err := json.Marshal(event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(60_000))})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(reply))
	// Output: {"status":"retry","after_ms":60000}
}
