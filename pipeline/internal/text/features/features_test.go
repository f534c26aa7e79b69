package features_test

import (
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
)

func of(text string) []uint32 { return features.Append(nil, &event.Event{Text: text}) }

func TestFeaturesKeepNeitherOrderNorLetterCase(t *testing.T) {
	if a, b := of("Green tea, green"), of("tea GREEN"); !slices.Equal(a, b) || slices.Equal(a, of("black tea")) {
		t.Errorf("got %v and %v", a, b)
	}
}
