package analysis_test

import (
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/features"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

func compile(t *testing.T, c config.Config) *policy.Policy {
	t.Helper()
	p, err := policy.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func notification(text string) *event.Event {
	return &event.Event{Source: "webhook:ci", Sender: event.Sender{ID: "ci"}, Kind: event.KindNotification, Text: text}
}

func TestEachPartIsWorkedOutOnce(t *testing.T) {
	p, e := compile(t, config.Default()), notification("the backup of db-1 failed")
	wantReading, wantFeatures := reading.Of(e, p.Lexicon), features.Append(nil, e)
	a := analysis.Of(e)
	a.Reading(p.Lexicon)
	a.Features()

	e.Text = "all is well" // This would show in any part that was worked out again.
	if got := *a.Reading(p.Lexicon); got != wantReading || got.Status != reading.Firing {
		t.Errorf("Reading is %+v, want %+v", got, wantReading)
	}
	if got := a.Features(); !slices.Equal(got, wantFeatures) {
		t.Errorf("Features are %v, want %v", got, wantFeatures)
	}
}

// The settings may be reloaded between an event's acceptance and its scoring.
func TestNewSettingsReadTheEventAgain(t *testing.T) {
	a, c := analysis.Of(notification("the pump is kaputt")), config.Default()
	if got := a.Reading(compile(t, c).Lexicon); got.Status == reading.Firing {
		t.Fatal("the shipped settings already know the word")
	}

	c.Attention.Importance.Words.Failure = []string{"kaputt"}
	if got := a.Reading(compile(t, c).Lexicon); got.Status != reading.Firing {
		t.Errorf("the new settings were not used: %+v", got)
	}
}
