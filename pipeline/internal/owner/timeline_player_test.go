package owner_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A player plays one timeline.
type player struct {
	*rig
	mode     mode
	log      transcript
	host     *scriptedHost
	running  bool
	deadIDs  map[string]string // by the id of an event
	silences []string
}

// setUp lists the verbs that may come before the pipeline starts.
var setUp = []string{"set", "clock", "timer", "host", "classify"}

// play runs the steps, goes on until nothing is pending, and returns the transcript.
func play(r *rig, steps []step, m mode) string {
	p := &player{rig: r, mode: m, deadIDs: map[string]string{}}
	p.log.zero, p.host = time.Now(), newScriptedHost(r, &p.log)
	r.options.Host = pipeline.HostFunc(p.host.Deliver)
	r.options.OnOutcome = p.log.outcome
	for i, s := range steps {
		if p.instance == nil && (s.at > 0 || !slices.Contains(setUp, s.verb)) {
			p.boot()
		}
		wait(time.Until(p.log.zero.Add(s.at)))
		if m == restarting && p.running && (len(steps) <= 20 || i%7 == 0) && p.host.idle() {
			p.restart()
		}
		p.log.nextStep()
		if s.verb == "end" {
			return p.log.String()
		}
		p.do(s)
		wait(0)
	}
	for d := time.Second; p.stats().Held.Total() > 0; d += d / 2 {
		if d > time.Hour {
			r.Fatalf("%+v are still pending after:\n%s", p.stats().Held, p.log.String())
		}
		wait(d)
	}
	wait(time.Second)
	return p.log.String()
}

func (p *player) boot() {
	p.start()
	p.running = true
}

func (p *player) do(s step) {
	switch s.verb {
	case "set":
		p.set(s.words[0], s.words[1])
	case "configure":
		p.set(s.words[0], s.words[1])
		p.ok(p.Configure(p.ctx, p.config))
	case "clock":
		zero, err := time.Parse(time.RFC3339, s.words[0])
		p.ok(err)
		time.Sleep(time.Until(zero))
		p.log.zero = zero
	case "timer":
		p.options.Timer.Disabled = s.words[0] == "off"
	case "host":
		p.host.plan(p.host.answers, s.words)
	case "classify":
		p.options.Host = p.host
		p.host.plan(p.host.classes, s.words)
	case "start":
		p.boot()
	case "restart":
		p.restart()
	case "stop":
		p.stop()
		p.running = false
	case "kill":
		p.kill()
		p.running = false
	default:
		p.call(s)
	}
}

// call carries out a step that is a call to the pipeline.
func (p *player) call(s step) {
	if owner := p.instance; p.mode == fromOutside {
		p.instance = p.open(pipeline.Options{})
		defer func() {
			p.stop()
			p.instance = owner
		}()
	}
	switch s.verb {
	case "drain":
		report, err := p.Drain(p.ctx)
		p.ok(err)
		p.log.reply("drained %s", nonzero(report))
	case "stats":
		p.log.reply("%s", describeStats(p.stats(), s.words))
	case "explain":
		p.log.reply("%s %s", s.words[0], p.log.describe(p.explain(p.log.original(s.words[0])), s.words[1:]))
	case "dead":
		page, err := p.ListDead(p.ctx, "", 100)
		p.ok(err)
		for _, d := range page.Dead {
			p.log.reply("dead letter %s from %s on attempt %d: %s", refList(d.Events), d.Origin, d.Attempt, d.Reason)
		}
	case "redrive", "purge":
		id, act := s.words[0], p.Redrive
		if s.verb == "purge" {
			act = p.Purge
		}
		if letter := p.explain(p.log.original(id)).DeadLetter; letter != "" {
			p.deadIDs[id] = letter
		}
		n, err := act(p.ctx, p.deadIDs[id])
		p.ok(err)
		p.log.reply("%s %s: %v", s.verb, id, n == 1)
	case "silence":
		o := options(s.words)
		silence, err := p.AddSilence(p.ctx, event.Silence{
			Source: o["source"], Conversation: o["in"], Sender: o["from"],
			UntilMS: uint64(p.log.zero.Add(p.duration(o["until"])).UnixMilli()),
		})
		p.ok(err)
		p.silences = append(p.silences, silence.ID)
	case "unsilence":
		removed, err := p.RemoveSilence(p.ctx, p.silences[len(p.silences)-1])
		p.ok(err)
		left, err := p.Silences(p.ctx)
		p.ok(err)
		p.log.reply("unsilence: %v, %d left", removed, len(left))
	default:
		p.send(p.event(s))
	}
}

func (p *player) send(e event.Event) {
	p.log.sending(e)
	results, err := p.offer(p.instance, e)
	p.ok(err)
	if result := results[0]; result.Disposition != event.Accepted {
		p.log.reply("%s %s: %s", e.ID, result.Disposition, result.Reason)
	} else if !result.AckPlatform {
		p.log.reply("%s is not to be acknowledged yet", e.ID)
	}
}

// event builds the event of a step whose verb is its kind.
func (p *player) event(s step) event.Event {
	e := mention(s.words[0])
	o := options(s.words[1:])
	e.Kind = event.Kind(s.verb)
	switch e.Kind {
	case event.KindTrigger, event.KindNotification:
		e = trigger(e.ID)
		e.Kind = event.Kind(s.verb)
	case "dm":
		e.Kind, e.Direct = event.KindMessage, true
	}
	texts := map[string]*string{
		"text": &e.Text, "source": &e.Source, "in": &e.Conversation, "from": &e.Sender.ID, "target": &e.Target, "group": &e.Group,
	}
	flags := map[string]*bool{"bot": &e.Sender.Bot, "self": &e.Sender.Self, "direct": &e.Direct, "addressed": &e.Addressed}
	for name, value := range o {
		switch {
		case texts[name] != nil:
			*texts[name] = value
		case flags[name] != nil:
			*flags[name] = true
		case name == "thread":
			e.Thread = &value
		case name == "media":
			e.Media = []event.Media{{Kind: "image", URI: value}}
		case name == "age":
			e.ReceivedAtMS = uint64(time.Now().Add(-p.duration(value)).UnixMilli())
		default:
			p.Fatalf("an event has no option %q", name)
		}
	}
	if _, named := o["in"]; e.Direct && !named {
		e.Conversation = "with-" + e.Sender.ID
	}
	return e
}

// options reads words of the forms name=value, name and "text".
func options(words []string) map[string]string {
	o := map[string]string{}
	for _, w := range words {
		if text, err := strconv.Unquote(w); err == nil {
			o["text"] = text
		} else {
			name, value, _ := strings.Cut(w, "=")
			o[name] = value
		}
	}
	return o
}

func (r *rig) duration(text string) time.Duration {
	r.Helper()
	d, err := time.ParseDuration(text)
	r.ok(err)
	return d
}

// set changes one setting. Its path is in pipeline.json, unless it starts with
// "queues." or "attention.".
func (r *rig) set(path, value string) {
	r.Helper()
	c := &r.config
	if rest, ok := strings.CutPrefix(path, "attention."); ok {
		patch(r, &c.Attention, config.ParseAttention, rest, value)
	} else if strings.HasPrefix(path, "queues.") {
		patch(r, &c.Queues, config.ParseQueues, path, value)
	} else {
		patch(r, &c.Pipeline, config.ParsePipeline, path, value)
	}
}

func patch[File any](r *rig, file *File, parse func([]byte) (File, error), path, value string) {
	r.Helper()
	data, err := json.Marshal(file)
	r.ok(err)
	data, err = replace(data, strings.Split(path, "."), value)
	r.ok(err)
	*file, err = parse(data)
	r.ok(err)
}

func replace(data json.RawMessage, path []string, value string) (_ json.RawMessage, err error) {
	if len(path) == 0 {
		return json.RawMessage(value), nil
	}
	var list []json.RawMessage
	if i, err := strconv.Atoi(path[0]); err == nil && json.Unmarshal(data, &list) == nil {
		list[i], err = replace(list[i], path[1:], value)
		if err != nil {
			return nil, err
		}
		return json.Marshal(list)
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, fmt.Errorf("before %s: %w", path[0], err)
	}
	object[path[0]], err = replace(object[path[0]], path[1:], value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object)
}
