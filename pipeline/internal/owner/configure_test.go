package owner_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func TestMappingsAreACopyOfThoseInForce(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.config.Attention.Composio = []config.Mapping{{Match: "NOTES_*", Text: []string{"title"}}}
		r.ok(r.Configure(r.ctx, r.config))
		changed := r.Mappings()
		changed[0].Match, changed[0].Text[0] = "OTHER", "other"
		r.equal(r.Mappings(), r.config.Attention.Composio)
	})
}
