// Package config holds the three configuration files: their types, their
// defaults, and strict loading.
package config

import "github.com/vmihailenco/msgpack/v5"

// Config is everything that a pipeline runs on. Its zero value is not valid;
// start from [Default].
type Config struct {
	Pipeline  Pipeline
	Queues    Queues
	Attention Attention
}

// Clone returns a copy of c that shares no memory with it.
func (c Config) Clone() (clone Config) {
	// A round trip needs no change when a setting is added. Unlike JSON, MessagePack keeps
	// invalid text and empty lists as they are. Plain values cannot make it fail.
	data, _ := msgpack.Marshal(c)
	_ = msgpack.Unmarshal(data, &clone)
	return clone
}

// Cadence says when waiting work is released: "instant", "every(10m)" or
// `cron("0 9 * * 1-5")`.
type Cadence string
