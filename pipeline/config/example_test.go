package config_test

import (
	"fmt"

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
