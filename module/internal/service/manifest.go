package service

import (
	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/version"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// The names of contract 0.1. Each bus name is also its interface's name.
const (
	Name     = "ai.tinyhumans.tinyeventqueues.EventQueues"
	Path     = "/ai/tinyhumans/tinyeventqueues/EventQueues"
	HostName = "ai.tinyhumans.tinyeventqueues.Host"
	HostPath = "/ai/tinyhumans/tinyeventqueues/Host"
)

// The interfaces carry the version of the upstream release that they match,
// which is what a host that checks versions expects.
const (
	speaks  = "0.2.4"
	accepts = ">=0.2.0, <0.3.0"
)

// Manifest describes the module to a host.
func Manifest() bus.Manifest {
	provided := bus.Interface{Name: Name, Speaks: speaks, Accepts: accepts}
	for _, m := range pipeline.Methods() {
		provided.Methods = append(provided.Methods, m.Name)
	}
	return bus.Manifest{
		Schema: 1,
		Module: bus.Identity{
			Name:        "tinyeventqueues",
			Version:     version.Version,
			Description: "Queues inbound events durably, filters them, and hands turns to the host",
			Homepage:    "https://github.com/tinyhumansai/tinyeventqueues",
			License:     "GPL-3.0-only",
		},
		BusName:    Name,
		ObjectPath: Path,
		Provides:   []bus.Interface{provided},
		Requires: []bus.Requirement{{
			Interface: bus.Interface{Name: HostName, Speaks: speaks, Accepts: accepts},
			Optional:  true, // a host's own objects cannot satisfy a mandatory one
			Reason:    "Takes the turns, which wait until it is there",
		}},
		Environment: []bus.Variable{
			{Name: environment.Storage, Description: "A storage URL, used if the init blob names no storage"},
			{Name: environment.Attention, Description: "The path of an attention.json, used if the init blob has none"},
			{Name: environment.Journal, Description: "A folder in which to record events, text included, and their fates"},
		},
		OnPanic: "reply",
	}
}
