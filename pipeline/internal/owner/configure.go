package owner

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// Config returns a copy of the configuration in force.
func (inst *Instance) Config() config.Config { return inst.policy.Load().Config() }

// Mappings returns a copy of the Composio mappings in force.
func (inst *Instance) Mappings() []config.Mapping {
	mappings := slices.Clone(inst.policy.Load().Attention.Composio)
	for i := range mappings {
		mappings[i].Text = slices.Clone(mappings[i].Text)
	}
	return mappings
}

// Configure changes this instance's configuration, unless the result is invalid.
func (inst *Instance) Configure(ctx context.Context, change func(*config.Config)) error {
	inst.configuring.Lock()
	defer inst.configuring.Unlock()
	cfg := inst.Config()
	change(&cfg)
	compiled, err := policy.New(cfg)
	if err != nil {
		return withKind(ErrBadConfig, err)
	}
	return (&request{ctx: ctx, policy: compiled}).runOn(inst)
}

type configured struct {
	Applied bool `json:"applied"`
}

// callConfigure replaces pipeline.json, and keeps the other files.
func (inst *Instance) callConfigure(ctx context.Context, argument []byte) (any, error) {
	in, err := jsonobject.Decode[struct {
		Config json.RawMessage `json:"config"`
	}](argument, "config")
	if err != nil {
		return nil, err
	}
	file, err := config.ParsePipeline(in.Config)
	if err != nil {
		return nil, withKind(ErrBadConfig, err)
	}
	return configured{Applied: true}, inst.Configure(ctx, func(cfg *config.Config) { cfg.Pipeline = file })
}
