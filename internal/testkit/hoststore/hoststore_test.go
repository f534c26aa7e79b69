package hoststore_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/hoststore"
)

const (
	module = "ai.example.Module"
	name   = "ai.tinyhumans.tinystorage.Storage"
	batch  = "AtomicBatchChecked"
)

// A caller is an attested module that calls the scoped callback.
type caller struct {
	*testing.T
	*hoststore.Service
	broker *bustest.Broker
	peer   *bus.Peer
	object bus.Object
}

// withHost runs a test on a fake clock, which also fails it if a goroutine leaks.
func withHost(t *testing.T, options hoststore.Options, test func(c caller)) {
	synctest.Test(t, func(t *testing.T) {
		c := caller{T: t, Service: hoststore.New(options), broker: bustest.NewBroker()}
		defer c.broker.Close()
		endpoint, err := c.Attach(t.Context(), c.broker, module)
		c.must(err)
		defer endpoint.Close()
		c.peer, err = c.broker.Connect(t.Context())
		c.must(err)
		c.must(c.peer.RequestName(t.Context(), module))
		c.broker.Attest(module)
		c.object = bus.Object{Destination: endpoint.Host, Path: "/ai/tinyhumans/tinystorage/Documents", Interface: name, Confidential: true}
		test(c)
	})
}

func (c caller) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// call returns the reply, or the error's text.
func (c caller) call(member, request string) string {
	ctx, cancel := context.WithTimeout(c.Context(), time.Minute)
	defer cancel()
	reply, err := c.peer.Call(ctx, c.object, member, json.RawMessage(request))
	if refusal, ok := errors.AsType[*bus.Error](err); ok {
		return string(refusal.Name) + " " + refusal.Message
	} else if err != nil {
		return err.Error()
	}
	return string(reply)
}

func (c caller) expect(member, request, want string) {
	c.Helper()
	if got := c.call(member, request); !strings.Contains(got, want) {
		c.Errorf("%s %.200s\n got %.200s\nwant %s", member, request, got, want)
	}
}

func ops(ops ...string) string { return `{"checks":[],"ops":[` + strings.Join(ops, ",") + `]}` }

func put(id, doc string) string {
	return fmt.Sprintf(`{"op":"put","collection":"teq.digest","id":%q,"doc":%s}`, id, doc)
}

func query(body string) string { return `{"collection":"teq.digest","query":` + body + `}` }

const (
	getA    = `{"collection":"teq.digest","document_id":"a"}`
	deleteA = `{"op":"delete","collection":"teq.digest","id":"a"}`
)

func checkA(expected string) string {
	return `{"checks":[{"collection":"teq.digest","id":"a","expected":` + expected + `}],"ops":[` + put("b", "{}") + `]}`
}

func TestVersionsAndRows(t *testing.T) {
	withHost(t, hoststore.Options{}, func(c caller) {
		c.expect("Get", getA, "null")
		c.expect(batch, ops(put("a", `{"n":1}`)), `[{"op":"put","version":1}]`)
		c.expect("Get", getA, `{"id":"a","version":1,"doc":{"n":1},"meta":{"schema":0,`)
		c.expect(batch, checkA(`{"kind":"absent"}`), "Error.Storage conflict")
		c.expect(batch, checkA(`{"kind":"version","version":2}`), "conflict")
		c.expect(batch, ops(put("c", "{}"), put("a", `{},"precondition":{"kind":"absent"}`)), "conflict")
		c.expect(batch, ops(deleteA, deleteA), `[{"op":"delete","removed":true},{"op":"delete","removed":false}]`)
		c.expect("Get", getA, "null")
		if c.IDs() != 1 || c.Calls() != 8 {
			c.Errorf("%d ids and %d calls, want 1 and 8", c.IDs(), c.Calls())
		}
		c.expect(batch, ops(put("a", "{}")), `"version":4`)
		c.SwitchUser("other")
		c.expect(batch, ops(put("a", "{}")), `"version":1`)
		c.SwitchUser("")
		c.expect(batch, checkA(`{"kind":"version","version":4}`), `"version":1`)
	})
}

func TestRefusals(t *testing.T) {
	const malformed, invalid, ungranted = "Error.Denied malformed-request", "Error.Storage invalid_input", "Error.Denied target-not-granted"
	withHost(t, hoststore.Options{}, func(c caller) {
		for _, test := range [][3]string{
			{"Capabilities", `{}`, malformed},
			{"Get", `null`, malformed},
			{"Get", `{"collection":"teq.digest"}`, malformed},
			{"Get", `{"collection":"teq.digest","Document_ID":"a"}`, malformed},
			{"Get", `{"collection":"tsd.queue","document_id":"a"}`, ungranted},
			{"Get", `{"collection":"teq.digest","document_id":"a\u0000"}`, invalid},
			{"Query", `{"collection":"mine","query":{}}`, ungranted},
			{"Query", query(`{"limit":0}`), invalid},
			{"Query", query(`{"cursor":"another query's"}`), invalid},
			{"Query", query(`{"filter":{"op":"range","field":"_id"}}`), invalid},
			{"Query", query(`{"filter":{"op":"not"}}`), "unsupported"},
			{"Query", query(`{"filter":{}}`), malformed},
			{"Query", query(`{"sort":[{"field":"n"}]}`), "unsupported"},
			{"Query", query(`{"sort":[{}]}`), malformed},
			{batch, `{"ops":[]}`, malformed},
			{batch, ops(put("a", "{}"), strings.Replace(deleteA, "teq.digest", "mine", 1)), ungranted},
			{batch, ops(put("a", "[]")), invalid},
			{batch, ops(put(strings.Repeat("a", 513), "{}")), invalid},
			{batch, ops(put("a", `{"s":"`+strings.Repeat("x", 8<<20)+`"}`)), invalid},
			{batch, ops(strings.Repeat(deleteA+",", 1000) + deleteA), invalid},
			{batch, ops(strings.Replace(deleteA, "delete", "put", 1)), malformed},
			{batch, ops(strings.Replace(deleteA, `"id"`, `"document_id"`, 1)), malformed},
			{batch, checkA(`{"kind":"none"}`), malformed},
			{batch, checkA(`{"kind":"version"}`), malformed},
			{batch, checkA(`null`), malformed},
		} {
			c.expect(test[0], test[1], test[2])
		}
		if c.IDs() != 0 {
			c.Errorf("refused calls left %d rows", c.IDs())
		}
	})
}

func TestCallers(t *testing.T) {
	withHost(t, hoststore.Options{}, func(c caller) {
		c.object.Confidential = false
		c.expect("Get", getA, "Error.Failed")
		c.object.Destination = name
		c.expect("Get", getA, "null")
		var err error
		c.peer, err = c.broker.Connect(c.Context())
		c.must(err)
		c.expect("Get", getA, "Error.Denied unknown-caller")
		if _, err := c.Attach(c.Context(), c.broker, module); !errors.Is(err, bus.NameTaken) {
			c.Errorf("a second Attach = %v", err)
		}
	})
}

func TestPagesAndFilters(t *testing.T) {
	withHost(t, hoststore.Options{PageItems: 2}, func(c caller) {
		for i, id := range []string{"a", "b", "c"} {
			c.Put("teq.digest", id, fmt.Sprintf(`{"x":{"n":%d}}`, i))
		}
		var first struct{ Next string }
		c.must(json.Unmarshal([]byte(c.call("Query", query(`{"limit":5000}`))), &first))
		c.expect("Query", query(`{"cursor":"`+first.Next+`"}`), `{"items":[{"id":"c"`)
		for filter, want := range map[string]int{
			`{"op":"range","field":"_id","gte":"b"}`:       2,
			`{"op":"range","field":"x.n","gt":0,"lte":1}`:  1,
			`{"op":"range","field":"x.n","lt":"9"}`:        0,
			`{"op":"range","field":"missing","lte":1e300}`: 0,
			`{"op":"eq","field":"x.n","value":2}`:          1,
		} {
			if found, err := c.Find(filter); err != nil || len(found) != want {
				c.Errorf("Find(%s) = %v, %v; want %d", filter, found, err, want)
			}
		}
		c.Put("teq.digest", "b", `{"s":"`+strings.Repeat("x", 8<<20)+`"}`)
		c.expect("Query", query(`{}`), `}}],"next":"`)
		c.Put("teq.digest", "a", "")
		c.expect("Query", query(`{}`), "invalid_input")
	})
}

func TestFaults(t *testing.T) {
	withHost(t, hoststore.Options{}, func(c caller) {
		c.LoseReplies(1)
		c.SpoilReplies(1)
		c.expect(batch, ops(deleteA), `"removed":false`)
		c.expect(batch, ops(put("a", "{}")), "deadline")
		c.expect(batch, ops(put("a", "{}")), "backend")
		c.Before(func(string) { c.SetAway(true) })
		c.expect(batch, ops(put("a", "{}")), "unavailable")
		c.Before(nil)
		c.SetAway(false)
		c.expect("Get", getA, `"version":3`)
	})
}

func TestSingleDocumentCalls(t *testing.T) {
	withHost(t, hoststore.Options{NoAtomicBatch: true}, func(c caller) {
		const a = `{"collection":"teq.digest","document_id":"a",`
		const create = a + `"document_json":"{\"n\":1,\"old\":true}","precondition":{"kind":"absent"}}`
		const claim = `{"collection":"teq.digest","patch":"{\"n\":2,\"old\":null}","filter":{"op":"and","filters":[` +
			`{"op":"in","field":"_id","values":["a"]},{"op":"ne","field":"n","value":2}]}}`
		c.expect("Put", create, "1")
		c.expect("Put", create, "conflict")
		c.expect("Claim", claim, `"version":2,"doc":{"n":2}`)
		c.expect("Claim", claim, "null")
		c.expect("Delete", a+`"precondition":{"kind":"version","version":1}}`, "conflict")
		c.expect("Delete", a+`"precondition":{"kind":"version","version":2}}`, "true")
		c.expect("Delete", a+`"precondition":{"kind":"none"}}`, "false")
		c.expect("Put", create, "4")
	})
}

func TestOtherHosts(t *testing.T) {
	withHost(t, hoststore.Options{NoAtomicBatch: true}, func(c caller) {
		if got := c.call("Capabilities", "null"); strings.Contains(got, "transactions") || !strings.Contains(got, "ttl") {
			c.Errorf("Capabilities = %s", got)
		}
		c.expect(batch, ops(deleteA), "unsupported")
	})
	withHost(t, hoststore.Options{OlderDialect: true}, func(c caller) {
		c.expect(batch, ops(put("a", "{}")), "malformed-request")
		c.expect(batch, ops(`{"op":"put","collection":"teq.digest","document_id":"a","document_json":"{}"}`), `"version":1`)
		c.expect("Get", getA, `{"document_id":"a","version":1,"document_json":"{}"`)
	})
}
