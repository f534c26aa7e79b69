package owner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (r *rig) call(i *instance, method, argument string) string {
	r.Helper()
	reply, err := i.Call(r.ctx, method, []byte(argument))
	r.ok(err)
	r.accepted += uint64(strings.Count(string(reply), `"disposition":"accepted"`))
	return string(reply)
}

func TestMethodsAnswerAlikeOnTheOwnerAndThroughTheInbox(t *testing.T) {
	for _, name := range []string{"owner", "standby"} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.answerWith(rejectAll)
				i := r.start()
				if name == "standby" {
					i = r.open(pipeline.Options{})
				}
				r.equal(r.call(i, "ListDead", `{"limit":9}`), `{"dead":[]}`)
				events, _ := json.Marshal(series("m", 3, apart))
				r.equal(strings.Count(r.call(i, "Ingest", fmt.Sprintf(`{"events":%s}`, events)), "accepted"), 3)
				wait(time.Minute)
				page, err := r.ListDead(r.ctx, "", 9)
				r.ok(err)
				first := fmt.Sprintf(`{"id":%q}`, page.Dead[0].ID)
				r.answerWith(nil)
				for _, c := range [][3]string{
					{"Stats", `{}`, `"dead":3`},
					{"Explain", `{"event":{"source":"channel:chat","event_id":"m1"}}`, `"disposition":"dead"`},
					{"GetDead", first, `"turn":{`},
					{"Redrive", first, `{"redriven":true}`},
					{"RedriveAll", `{"ids":[]}`, `{"redriven":0}`},
					{"PurgeDead", `{"all":true}`, `{"purged":2}`},
					{"Drain", `{}`, `{"report":{`},
					{"ListSilences", `{}`, `{"silences":[]}`},
					{"AddSilence", `{"silence":{"source":"a","until_ms":9000000000000}}`, `{"silence":{"id":"`},
					{"RemoveSilence", `{"id":"none"}`, `{"removed":false}`},
					{"IngestRaw", `{"format":"json","source":"webhook:a","body":"{}"}`, `"accepted"`},
				} {
					if reply := r.call(i, c[0], c[1]); !strings.Contains(reply, c[2]) {
						r.Errorf("%s: got %s, want %s in it", c[0], reply, c[2])
					}
				}
			})
		})
	}
}

func TestCallGivesEachErrorItsKind(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		for _, c := range []struct {
			method, argument string
			kind             error
			words            string
		}{
			{"stats", `{}`, pipeline.ErrUnknownMethod, `"stats"`},
			{"Stats", `null`, pipeline.ErrInvalid, "must be an object"},
			{"Ingest", `{}`, pipeline.ErrInvalid, "events"},
			{"IngestRaw", `{}`, pipeline.ErrInvalid, "format: is required"},
			{"IngestRaw", `{"format":"fax","source":"a","body":"{}"}`, pipeline.ErrInvalid, "telegram"},
			{"ListDead", `{"limit":4294967296}`, pipeline.ErrInvalid, "limit: must be a whole number from 0 to 4294967295"},
			{"GetDead", `{"id":"a","id":"b"}`, pipeline.ErrInvalid, "id: is repeated"},
			{"GetDead", `{"id":"\ud800"}`, pipeline.ErrInvalid, "surrogate"},
			{"GetDead", `{"id":"nope"}`, pipeline.ErrUnknownID, "nope"},
			{"RedriveAll", `{"id":"a"}`, pipeline.ErrInvalid, `id: unknown key; the nearest is "ids"`},
			{"PurgeDead", `{"ids":null}`, pipeline.ErrInvalid, "needs either"},
			{"AddSilence", `{}`, pipeline.ErrInvalid, "silence: is required"},
			{"AddSilence", `{"silence":{"id":"s1","until_ms":1}}`, pipeline.ErrInvalid, "silence.id"},
			{"Configure", `{}`, pipeline.ErrInvalid, "config: is required"},
			{"Configure", `{"config":{"version":1}}`, pipeline.ErrBadConfig, "pipeline config: "},
		} {
			_, err := r.Call(r.ctx, c.method, []byte(c.argument))
			r.is(err, c.kind)
			r.says(err, c.words)
		}
	})
}

func TestTheMethodConfigureReplacesOnlyThePipelineFile(t *testing.T) {
	simulate(t, func(r *rig) {
		r.config.Attention.Context.MaxAgeMS = 1234
		r.start()
		want := r.config.Clone()
		want.Pipeline.Coalesce.DebounceMS = 1
		file, err := json.Marshal(want.Pipeline)
		r.ok(err)
		r.equal(r.call(r.instance, "Configure", fmt.Sprintf(`{"config":%s}`, file)), `{"applied":true}`)
		r.equal(r.Config(), want)
	})
}

func TestCallPassesDecodedEventsToTheInterceptor(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.InterceptIngest = func(_ context.Context, events ...event.Event) ([]event.IngestResult, error) {
			return nil, fmt.Errorf("intercepted %s", events[0].Source)
		}
		_, err := r.start().Call(r.ctx, "IngestRaw", []byte(`{"format":"json","source":"webhook:a","body":{}}`))
		r.says(err, "intercepted webhook:a")
	})
}
