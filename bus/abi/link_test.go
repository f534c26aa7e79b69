package abi

import "testing"

// A host that is told that a frame was taken waits for its reply.
func TestAClosedLinkTakesNoFrame(t *testing.T) {
	l := newLink(nil, nil)
	_ = l.Close()
	for range 100 {
		if got := l.deliver([]byte("{}")); got != statusClosed {
			t.Fatalf("got status %d; want %d", got, statusClosed)
		}
	}
}
