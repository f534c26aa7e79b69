package main

import (
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
)

// A workload is one way of sending events, which every system meets alike.
type workload struct {
	name, title    string
	callers, batch int
	// rate, in events a second, makes it a test of latency. Without one the callers
	// go as fast as they are answered.
	rate float64
	// Each system runs so many times, for about so long. A row whose ratio is near
	// its target takes more rounds.
	rounds int
	length time.Duration
}

var workloads = []workload{
	{name: "batch100", title: "Batches of 100", callers: 1, batch: 100, rounds: 9, length: 1500 * time.Millisecond},
	{name: "producers16", title: "16 callers with single events", callers: 16, batch: 1, rounds: 5, length: 1500 * time.Millisecond},
	{name: "serial", title: "One caller with single events", callers: 1, batch: 1, rounds: 11, length: time.Second},
	{name: "p99", title: "Enqueue to handler at 200 events/s", batch: 1, rate: 200, rounds: 9, length: 2 * time.Second},
	{name: "http", title: "Signed webhooks from 64 connections", callers: queue.Connections, batch: 1, rounds: 7, length: 1500 * time.Millisecond},
}

// A row is one of the ratios: a system's figure beside a rival's, on a workload.
type row struct {
	name, workload string
	system         systemName
	rivals         []systemName // the best of them counts
	target         float64
}

var peers = []systemName{river, goqite, jetstream}

var rows = []row{
	{"batch100", "batch100", ours, peers, 4},
	{"producers16", "producers16", ours, peers, 6},
	{"serial", "serial", ours, peers, 1},
	{"p99", "p99", ours, peers, 1},
	{"aged", "batch100", aged, []systemName{ours}, 0.8},
	{"abi", "batch100", library, peers, 1.5},
	{"shipped", "batch100", shipped, peers, 1.5},
	{"http", "http", serve, []systemName{handler}, 2},
}

// speed turns one of w's figures into a number of which more is better.
func (w workload) speed(figure float64) float64 {
	if w.rate > 0 {
		return 1 / figure
	}
	return figure
}
