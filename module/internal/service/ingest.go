package service

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/fields"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// discordRoles outlives any one pipeline, as the host's connection to Discord does.
var discordRoles normalize.Roles

func (r request) ingest(ctx context.Context) (any, error) {
	events, err := eventjson.DecodeIngest(r.argument)
	if err != nil {
		return nil, err
	}
	return r.admit(ctx, events)
}

func (r request) ingestRaw(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument).Require("format", "source", "body")
	agent := arg.Object("agent")
	payload := normalize.Request{
		Format:  arg.String("format"),
		Source:  arg.String("source"),
		Body:    []byte(arg.String("body")),
		Headers: arg.StringMap("headers"),
		Agent:   normalize.Agent{ID: agent.String("id"), Name: agent.String("name"), Groups: agent.Strings("groups")},
		NowMS:   time.Now().UnixMilli(),
		Mapping: r.Config.Attention.Composio,
		Roles:   &discordRoles,
	}
	if err := arg.Err(); err != nil {
		return nil, err
	}
	events, err := normalize.Events(payload)
	if err != nil {
		return nil, badArguments(err)
	}
	return r.admit(ctx, events)
}

func (r request) admit(ctx context.Context, events []event.Event) (any, error) {
	ingest := r.pipeline.Ingest
	if r.takeover != nil {
		ingest = r.takeover.Ingest
	}
	results, err := ingest(ctx, events...)
	return json.RawMessage(eventjson.AppendResults(nil, results)), err
}
