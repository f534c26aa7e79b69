// Package config holds the three configuration files: their types, their
// defaults, and strict loading.
package config

// Config is everything that a pipeline runs on. Its zero value is not valid;
// start from [Default].
type Config struct {
	Pipeline  Pipeline
	Queues    Queues
	Attention Attention
}

// Cadence says when waiting work is released: "instant", "every(10m)" or
// `cron("0 9 * * 1-5")`.
type Cadence string
