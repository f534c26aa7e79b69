package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"runtime"
	"testing"
)

// A Tab is a page that a test drives, by the DevTools protocol over a pair of pipes.
// A script's uncaught error, or anything that the page's policy blocks, fails the test.
type Tab struct {
	t        *testing.T
	commands *os.File
	messages *bufio.Reader
	session  string
	lastID   int
	// Requests lists the URL of every request that the page has made.
	Requests []string
}

// object is a JSON object of the protocol.
type object = map[string]any

// Open starts Chromium with an empty tab, and stops it when the test ends.
func Open(t *testing.T) *Tab {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Go cannot give a process further pipes on Windows")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 4*waitTimeout)
	t.Cleanup(cancel)
	cmd := Command(ctx, t, "--remote-debugging-pipe")
	tab := &Tab{t: t}
	theirCommands, commands, err := os.Pipe()
	tab.check(err)
	messages, theirMessages, err := os.Pipe()
	tab.check(err)
	cmd.ExtraFiles = []*os.File{theirCommands, theirMessages}
	tab.check(cmd.Start())
	tab.check(theirCommands.Close())
	tab.check(theirMessages.Close())
	t.Cleanup(func() {
		_ = commands.Close() // Chromium exits when this pipe closes.
		_ = cmd.Wait()
		_ = messages.Close()
	})
	tab.commands, tab.messages = commands, bufio.NewReader(messages)

	var target struct{ TargetID, SessionID string }
	tab.check(json.Unmarshal(tab.must("Target.createTarget", object{"url": "about:blank"}), &target))
	tab.check(json.Unmarshal(tab.must("Target.attachToTarget", object{"targetId": target.TargetID, "flatten": true}), &target))
	tab.session = target.SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		tab.must(domain+".enable", object{})
	}
	return tab
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

// A message is the reply to a command, or else an event.
type message struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }
	Method string
	Params struct {
		Request struct{ URL string }
		Entry   struct{ Source, Level, Text string }
	}
}

// call sends a command and returns its reply. It takes note of the events that come first.
func (tab *Tab) call(method string, params object) message {
	tab.t.Helper()
	tab.lastID++
	command := object{"id": tab.lastID, "method": method, "params": params}
	if tab.session != "" {
		command["sessionId"] = tab.session
	}
	encoded, err := json.Marshal(command)
	tab.check(err)
	_, err = tab.commands.Write(append(encoded, 0))
	tab.check(err)
	for {
		encoded, err := tab.messages.ReadBytes(0)
		tab.check(err)
		encoded = encoded[:len(encoded)-1]
		var m message
		tab.check(json.Unmarshal(encoded, &m))
		switch entry := m.Params.Entry; {
		case m.ID == tab.lastID:
			return m
		case m.Method == "Network.requestWillBeSent":
			tab.Requests = append(tab.Requests, m.Params.Request.URL)
		case m.Method == "Runtime.exceptionThrown", entry.Level == "error" && entry.Source != "network":
			tab.t.Errorf("the page had an error: %s", encoded)
		}
	}
}

func (tab *Tab) must(method string, params object) json.RawMessage {
	tab.t.Helper()
	reply := tab.call(method, params)
	if reply.Error != nil {
		tab.t.Fatalf("%s: %s", method, reply.Error.Message)
	}
	return reply.Result
}
