package bustest_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

func TestConfidentialRules(t *testing.T) {
	b := bustest.NewBroker()
	defer b.Close()
	host, module, stranger := connect(t, b), connect(t, b), connect(t, b)
	nothing := func(context.Context, *bus.Call) (any, error) { return nil, nil }
	host.Export("/s", "a.Store", bus.Methods{"Get": nothing, "Drop": nothing})
	host.Export("/h", "a.Store", bus.Methods{"Get": nothing})
	check(t, module.RequestName(t.Context(), "a.Module"))
	revoke := b.Grant(bustest.Scope{Host: host.Name(), Module: "a.Module", Path: "/s", Interface: "a.Store", Members: []string{"Get"}})

	try := func(why string, from *bus.Peer, path, member string, confidential bool, want error) {
		t.Helper()
		to := bus.Object{Destination: host.Name(), Path: path, Interface: "a.Store", Confidential: confidential}
		if _, err := from.Call(t.Context(), to, member); !errors.Is(err, want) {
			t.Errorf("%s: got %v; want %v", why, err, want)
		}
	}
	try("unattested", module, "/s", "Get", true, bus.NotAttested)
	b.Attest("a.Module")
	b.Attest(stranger.Name())
	try("in scope", module, "/s", "Get", true, nil)
	try("unflagged", module, "/s", "Get", false, bus.Failed)
	try("another member", module, "/s", "Drop", true, bus.NotAttested)
	try("another caller", stranger, "/s", "Get", true, bus.NotAttested)
	try("an ordinary object", module, "/h", "Get", false, nil)
	try("an ordinary object, flagged", module, "/h", "Get", true, bus.NotAttested)
	revoke()
	try("revoked", module, "/s", "Get", true, bus.NotAttested)
}

func TestTheBrokersOwnAnswers(t *testing.T) {
	b := bustest.NewBroker()
	defer b.Close()
	check(t, connect(t, b).RequestName(t.Context(), "a.Taken"))
	raw := b.Attach()
	const toBus = `"destination":"ai.tinyhumans.tinybus.Bus","path":"/ai/tinyhumans/tinybus/Bus","interface":"ai.tinyhumans.tinybus.Bus",`
	for _, c := range [][3]string{
		{toBus + `"member":"Hello"`, `[]`, `{"header":{"kind":"method_return","serial":0,"reply_serial":5,"destination":":1.2"},"body":":1.2"}`},
		{toBus + `"member":"Ping"`, `[]`, `"destination":":1.2"}}`},
		{toBus + `"member":"Announce"`, `[{}]`, `"body":true`},
		{toBus + `"member":"RequestName"`, `["a.Taken"]`, "NameTaken"},
		{toBus + `"member":"RequestName"`, `[":1.7"]`, "Protocol"},
		{toBus + `"member":"RequestName"`, `["nodot"]`, "BadArguments"},
		{toBus + `"member":"RequestName"`, `["a.Mine"]`, `"body":true`},
		{toBus + `"member":"ReleaseName"`, `["a.Mine"]`, `"body":true`},
		{toBus + `"member":"ResolveCallTarget"`, `["a.Mine"]`, "NameHasNoOwner"},
		{toBus + `"member":"GetNameOwner"`, `["a.Mine"]`, `"destination":":1.2"}}`},
		{toBus + `"member":"Dance"`, `[]`, "UnknownMethod"},
		{toBus + `"member":"Ping","confidential":true`, `[]`, "NotAttested"},
		{toBus + `"member":"Ping","confidential":true,"stream_reply":true`, `[]`, "Protocol"},
		{toBus + `"member":"Ping","sensitive":true`, `[]`, "Protocol"},
		{`"destination":"ai.tinyhumans.tinybus.Bus","path":"/","interface":"a.b","member":"Ping"`, `[]`, "UnknownObject"},
		{`"destination":"a.Taken","member":"M"`, `[]`, "Protocol"},
		{`"destination":"a.Taken","expected_responder":":1.9","path":"/","interface":"a.b","member":"M"`, `[]`, `"sender":"ai.tinyhumans.tinybus.Bus"`},
	} {
		check(t, raw.Send([]byte(`{"header":{"kind":"method_call","serial":5,`+c[0]+`},"body":`+c[1]+`}`)))
		if got, err := raw.Receive(); !strings.Contains(string(got), c[2]) {
			t.Errorf("%s %s: got %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestAFrameThatDoesNotParseDetachesItsSender(t *testing.T) {
	b := bustest.NewBroker()
	for _, body := range []string{`"\ud800"`, "1e999", "\"\xff\"", `"` + strings.Repeat("x", bus.MaxFrameBytes) + `"`} {
		raw := b.Attach()
		if err := raw.Send([]byte(`{"header":{"kind":"signal","serial":1},"body":` + body + `}`)); err == nil {
			t.Fatalf("%.20q was forwarded", body)
		}
		_, err := raw.Receive()
		wantError(t, err, bus.ErrClosed, "")
		wantError(t, raw.Send(nil), bus.ErrClosed, "")
	}
}
