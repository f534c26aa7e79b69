package service

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/module/internal/fields"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (r request) configure(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument).Require("config")
	if err := arg.Err(); err != nil {
		return nil, err
	}
	s := r.service
	s.changing.Lock()
	defer s.changing.Unlock()
	with := s.current.Load().Settings
	var err error
	if with.Config.Pipeline, err = config.ParsePipeline(arg.Raw("config")); err == nil {
		err = with.Config.Validate()
	}
	if err != nil {
		return nil, err
	}
	return map[string]bool{"applied": true}, s.reconfigure(ctx, with)
}

func (r request) stats(ctx context.Context) (any, error) {
	if err := fields.Parse(r.argument).Err(); err != nil {
		return nil, err
	}
	return r.pipeline.Stats(ctx)
}

func (r request) drain(ctx context.Context) (any, error) {
	if err := fields.Parse(r.argument).Err(); err != nil {
		return nil, err
	}
	report, err := r.pipeline.Drain(ctx)
	return map[string]event.DrainReport{"report": report}, err
}

func (r request) explain(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument).Require("event").Object("event").Require("source", "event_id")
	ref := event.Ref{Source: arg.String("source"), ID: arg.String("event_id")}
	if err := arg.Err(); err != nil {
		return nil, err
	}
	return r.pipeline.Explain(ctx, ref)
}

func (r request) addSilence(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument).Require("silence").Object("silence").Require("until_ms")
	silence := event.Silence{
		Source:       arg.String("source"),
		Conversation: arg.String("conversation_key"),
		Sender:       arg.String("sender"),
		UntilMS:      arg.Uint64("until_ms", 0),
		Comment:      arg.String("comment"),
	}
	// A misspelt key would silence more than was meant.
	if arg.RefuseOthers(); arg.Err() != nil {
		return nil, arg.Err()
	}
	silence, err := r.pipeline.AddSilence(ctx, silence)
	return map[string]event.Silence{"silence": silence}, err
}

func (r request) listSilences(ctx context.Context) (any, error) {
	if err := fields.Parse(r.argument).Err(); err != nil {
		return nil, err
	}
	silences, err := r.pipeline.Silences(ctx)
	return map[string][]event.Silence{"silences": list(silences)}, err
}

func (r request) removeSilence(ctx context.Context) (any, error) {
	id, err := r.id()
	if err != nil {
		return nil, err
	}
	removed, err := r.pipeline.RemoveSilence(ctx, id)
	return map[string]bool{"removed": removed}, err
}

// id reads the argument {"id": …}.
func (r request) id() (string, error) {
	arg := fields.Parse(r.argument).Require("id")
	id := arg.String("id")
	return id, arg.Err()
}
