package reliability

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A rawCaller's calls reach the module as they are, past the broker's checks.
// The replies come back through the broker, which detaches the module for any
// frame that a host could not parse.
type rawCaller struct {
	h    *host
	conn bus.Transport
	name string
}

func newRawCaller(h *host) *rawCaller {
	r := &rawCaller{h: h, conn: h.broker.Attach()}
	must(h.t, r.conn.Send([]byte(`{"header":{"kind":"method_call","serial":1,"destination":"ai.tinyhumans.tinybus.Bus",`+
		`"path":"/ai/tinyhumans/tinybus/Bus","interface":"ai.tinyhumans.tinybus.Bus","member":"Hello"}}`)))
	body, err := r.receive()
	must(h.t, err)
	must(h.t, json.Unmarshal(body, &r.name))
	return r
}

func (r *rawCaller) frame(argument string) []byte {
	to := r.h.Object()
	return fmt.Appendf(nil, `{"header":{"kind":"method_call","serial":2,"sender":%q,"path":%q,"interface":%q,"member":"Ingest"},"body":[%s]}`,
		r.name, to.Path, to.Interface, argument)
}

// ingest returns the whole frame of an error reply as the error.
func (r *rawCaller) ingest(argument string) error {
	r.h.Inject(r.frame(argument))
	_, err := r.receive()
	return err
}

func (r *rawCaller) receive() (body json.RawMessage, err error) {
	defer time.AfterFunc(waitTimeout, func() { r.conn.Close() }).Stop()
	data, err := r.conn.Receive()
	if err != nil {
		return nil, fmt.Errorf("no reply: %w", errors.Join(err, r.h.Err()))
	}
	var reply struct {
		Header struct{ Kind string }
		Body   json.RawMessage
	}
	if err := json.Unmarshal(data, &reply); err != nil || reply.Header.Kind == "method_return" {
		return reply.Body, err
	}
	return nil, refusal(data)
}

type refusal string

func (r refusal) Error() string { return string(r) }

// FuzzWhatTheModuleSends puts any text and any JSON into an event. Either it is
// refused, or it comes back in a turn and in a dead letter. One frame that does
// not parse, a refusal included, would detach the module.
func FuzzWhatTheModuleSends(f *testing.F) {
	for _, text := range []string{"", `\u0000\u2028\ud83d\ude00`, `\ud800`, `\udc00\ud800`, "\xff", "\xed\xa0\x80", "\x7f<&>\ufffd", `\\\"`, `\\u2028\b\f`} {
		f.Add(text, "null")
		f.Add("", `{"`+text+`":"`+text+`"}`)
	}
	for _, raw := range []string{"1e308", "1e309", "-1e309", "1e-999", "1.7976931348623159e308", "-0", "18446744073709551616", `{"a":1,"a":2}`, nested(100), nested(101), nested(200)} {
		f.Add("", raw)
	}
	h := newHost(f)
	h.answer = func(turn event.Turn) event.Answer {
		return event.Answer{Status: event.StatusRejected, Detail: "got " + turn.Events[0].Text}
	}
	caller, count := newRawCaller(h.start(onStore("").with("storage", "memory:").paused())), 0

	f.Fuzz(func(t *testing.T, text, raw string) {
		if !json.Valid([]byte(`"`+text+`"`)) || !json.Valid([]byte(raw)) || len(text) > 400 {
			t.Skip("the frame would not be JSON, or the envelope not valid")
		}
		h.t, count = t, count+1
		defer func() { h.t = f }()
		err := caller.ingest(fmt.Sprintf(`{"events":[{"event_id":"%d-%s","source":"web:%[2]s","conversation_key":"c%[2]s","thread_key":"t%[2]s",`+
			`"sender":{"id":"u%[2]s","display":"%[2]s"},"kind":"message","is_direct":true,"text":"%[2]s","received_at_ms":0,"raw":%s}]}`, count, text, raw))
		if _, refused := errors.AsType[refusal](err); refused {
			wantError(t, err, "BadArguments")
			return
		}
		must(t, err)
		call[object](h, "Drain", object{})
		dead := call[event.DeadPage](h, "ListDead", object{"limit": 2}).Dead
		if equal(t, "dead letters", len(dead), 1); len(dead) > 0 {
			var sent string
			must(t, json.Unmarshal([]byte(`"`+text+`"`), &sent))
			equal(t, "the text, there and back", dead[0].Reason, "got "+sent)
			h.explain(call[event.DeadLetter](h, "GetDead", object{"id": dead[0].ID}).Turn.Events[0])
		}
		h.stats()
		call[object](h, "PurgeDead", object{"all": true})
	})
}
