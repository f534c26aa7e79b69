package config_test

import (
	"fmt"
	"log"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func ExampleConfig_Validate() {
	c := config.Default()
	c.Pipeline.Lanes.Interactive.Concurrency = 0
	fmt.Println(c.Validate())
	// Output: pipeline config: lanes.interactive.concurrency: must be from 1 to 1024, not 0
}

func ExampleParseAttention() {
	_, err := config.ParseAttention([]byte(`{"version": 1, "followUps": {"enabled": true}}`))
	fmt.Println(err)
	// Output: attention config: followUps: unknown key; did you mean "follow_ups"?
}

// The files that are not named are the shipped ones.
func ExampleLoad() {
	c, err := config.Load(config.Files{Attention: "../../examples/payloads/follow-ups.json"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Attention.FollowUps.Enabled, c.Pipeline.Coalesce.DebounceMS)
	// Output: true 1500
}

func ExampleConfig_Warnings() {
	c := config.Default()
	c.Attention.FollowUps.WindowMS = 60_000
	for _, warning := range c.Warnings() {
		fmt.Println(warning)
	}
	// Output: attention config: follow_ups.window_ms: has no effect while enabled is false
}
