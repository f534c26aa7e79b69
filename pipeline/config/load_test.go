package config

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

// minimal returns the smallest pipeline.json, with extra members.
func minimal(extra string) []byte {
	if extra != "" {
		extra = "," + extra
	}
	return []byte(`{"version":1,"ingress":{"queue":"teq.ingress"},"dead_letter":{"queue":"teq.dead"},"lanes":{` +
		`"interactive":{"queue":"teq.lane.interactive"},"actionable":{"queue":"teq.lane.actionable"},` +
		`"background":{"queue":"teq.lane.background"},"digest":{"queue":"teq.lane.digest"}}` + extra + `}`)
}

// contractDefaults restates contract 0.1, apart from the schema.
func contractDefaults() Pipeline {
	lane := func(name string) Lane { return Lane{Queue: "teq.lane." + name, Concurrency: 4, MaxBacklog: 1000} }
	return Pipeline{
		Version:    1,
		Ingress:    Ingress{"teq.ingress", 2592000000, 64},
		DeadLetter: DeadLetter{"teq.dead"},
		Lanes:      Lanes{lane("interactive"), lane("actionable"), lane("background"), lane("digest")},
		Gate:       Gate{DirectMessages: true, Groups: true, BotLoop: BotLoop{20, 60000}, Ambient: Ambient{50}},
		Coalesce:   Coalesce{1500, 10000, []string{"/"}},
		Salience: Salience{
			Weights: Weights{25, 50, 50, 15, 20, 1, 20}, Thresholds: Thresholds{70, 40, 15}, Habituation: Habituation{64, 3600000, 3, 40},
		},
		Digest:   Digest{200, 600000},
		Dispatch: Dispatch{1000, 300000, 120000},
	}
}

func TestDefaultsAreTheContracts(t *testing.T) {
	want := contractDefaults()
	want.Sources = []Source{{Match: "*", Ack: AckAfterIngest, Budget: &Budget{7, 3, 5000}, Coalesce: &SourceCoalesce{}}}
	got, err := ParsePipeline(minimal(`"$schema":null,"sources":[{"match":"*","cadence":null,"budget":{"max_turns":7},"coalesce":{"max_events":null}}]`))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestShippedFilesAreTheContracts(t *testing.T) {
	want, instant := contractDefaults(), new(Cadence("instant"))
	want.Lanes.Interactive.Concurrency, want.Lanes.Background.Concurrency, want.Lanes.Digest.Concurrency = 8, 2, 1
	want.Lanes.Background.Cadence, want.Lanes.Background.Budget = new(Cadence("every(10m)")), &Budget{20, 6, 5000}
	want.Sources = []Source{
		{Match: "web:*", Ack: AckAfterIngest, Weight: 50},
		{Match: "channel:*", Ack: AckAfterIngest},
		{Match: "composio:*", Ack: AckAfterIngest, Cadence: instant, Budget: &Budget{5, 60, 10000}},
		{Match: "webhook:*", Ack: AckAfterIngest, Weight: -5, Cadence: instant, Budget: &Budget{10, 60, 5000}},
		{Match: "*", Ack: AckAfterIngest},
	}
	want.Gate.RateLimits = RateLimits{&RateLimit{30, 30}, &RateLimit{120, 120}, &RateLimit{600, 600}}
	want.Salience.Keywords = strings.Fields("urgent asap help error failed down outage")
	want.Salience.Borderline = &Borderline{30, 45, 120}
	c := Default()
	if diff := cmp.Diff(want, c.Pipeline); diff != "" {
		t.Errorf("pipeline.json (-want +got):\n%s", diff)
	}
	if got, err := ParseAttention([]byte(`{"version":1}`)); err != nil || !cmp.Equal(got, c.Attention) {
		t.Errorf("attention.json is not the defaults: %v\n%s", err, cmp.Diff(got, c.Attention))
	}
	if err := c.Validate(); err != nil || c.Warnings() != nil {
		t.Errorf("error %v, warnings %q", err, c.Warnings())
	}
}

func TestOlderManifestsAreAccepted(t *testing.T) {
	got, err := ParseQueues([]byte(`{"version":1,"queues":[{"name":"a"},{"name":"b","owner":"mail","visibility_ms":null}]}`))
	want := Queues{1, []Queue{{Name: "a", MaxAttempts: 8}, {Name: "b", Owner: "mail", MaxAttempts: 8}}}
	if err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEmptyListsReplaceDefaults(t *testing.T) {
	c := Default()
	c.Pipeline.Coalesce.ControlPrefixes, c.Attention.Interrupts.Commands, c.Queues.Queues = nil, nil, nil
	roundTrip(t, pipelineFormat, c.Pipeline)
	roundTrip(t, queuesFormat, c.Queues)
	roundTrip(t, attentionFormat, c.Attention)
}

func roundTrip[T any](t *testing.T, f format[T], v T) {
	t.Helper()
	data := must(json.Marshal(v))
	if again, err := f.parse(data); err != nil || !reflect.DeepEqual(again, v) {
		t.Errorf("%s does not parse back: %v\n%s", data, err, cmp.Diff(v, again))
	}
}

func write(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadReadsWhatWindowsSaves(t *testing.T) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff{\r\n\"version\": 1,\r\n\"time_zone\": \"Asia/Tokyo\"\r\n}")) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	want := Default()
	want.Attention.TimeZone = "Asia/Tokyo"
	if got, err := Load(Files{Attention: write(t, data)}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("error %v\n%s", err, cmp.Diff(want, got))
	}
}

func TestLoadNamesTheFileAtFault(t *testing.T) {
	bad, empty := write(t, []byte(`{"version":2}`)), write(t, []byte(`{"version":1,"queues":[]}`))
	queues := Default().Queues
	queues.Queues[0].VisibilityMS = 0
	unleased := write(t, must(json.Marshal(queues)))
	for files, want := range map[Files]string{
		{Pipeline: bad}:    bad + ": pipeline config: version: must be 1, not 2",
		{Queues: bad}:      bad + ": queue manifest: version: must be 1, not 2",
		{Attention: bad}:   bad + ": attention config: version: must be 1, not 2",
		{Queues: unleased}: unleased + ": queue manifest: queues[0].visibility_ms: is required, because ingress.queue names this queue",
		{Queues: empty}: `the shipped pipeline.json: pipeline config: ingress.queue: queue "teq.ingress" is not declared ` +
			"in the queue manifest (read from " + empty + ")",
	} {
		if _, err := Load(files); err == nil || err.Error() != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
	if _, err := Load(Files{Queues: bad + ".gone"}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), bad) {
		t.Errorf("a missing file gives %v", err)
	}
}

func fuzzFormat[T any](f *testing.F, format format[T], seed T) {
	f.Add(must(json.Marshal(seed)))
	f.Add([]byte(`{"version":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := format.parse(data)
		if err == nil {
			roundTrip(t, format, v)
		} else if !strings.HasPrefix(err.Error(), format.label+": ") || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("malformed error %q", err)
		}
	})
}

func FuzzParsePipeline(f *testing.F)  { fuzzFormat(f, pipelineFormat, everyKey().Pipeline) }
func FuzzParseQueues(f *testing.F)    { fuzzFormat(f, queuesFormat, everyKey().Queues) }
func FuzzParseAttention(f *testing.F) { fuzzFormat(f, attentionFormat, everyKey().Attention) }

func BenchmarkValidate(b *testing.B) {
	c := Default()
	for b.Loop() {
		if err := c.Validate(); err != nil {
			b.Fatal(err)
		}
	}
}
