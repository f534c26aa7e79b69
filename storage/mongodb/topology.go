package mongodb

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
)

var (
	errStandalone  = errors.New("the server is not a replica set, which transactions need: start mongod with --replSet rs0 and run rs.initiate() once; one member is enough")
	errUninitiated = errors.New("the replica set has no configuration yet: run rs.initiate() once")
)

// A topology follows what the servers say of themselves.
type topology struct {
	mu   sync.Mutex
	kind string // of the server last heard from
	term *term
}

func (t *topology) monitor() *event.ServerMonitor {
	return &event.ServerMonitor{
		ServerHeartbeatSucceeded: func(e *event.ServerHeartbeatSucceededEvent) { t.observe(e.Reply) },
	}
}

// explain replaces an error that is due to a server unfit for use. The driver's
// own names neither the cause nor the remedy.
func (t *topology) explain(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.kind {
	case "Standalone":
		return errStandalone
	case "RSGhost":
		return errUninitiated
	}
	return err
}

// A term is the time from one election of a primary to the next.
type term struct {
	election bson.ObjectID

	// caughtUp says that its majority reads have caught up with its predecessor's.
	caughtUp atomic.Bool
}

// observe hears of a primary before the driver sends it anything.
func (t *topology) observe(server event.ServerDescription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kind = server.Kind
	if server.Kind == "RSPrimary" && (t.term == nil || bytes.Compare(server.ElectionID[:], t.term.election[:]) > 0) {
		t.term = &term{election: server.ElectionID}
		t.term.caughtUp.Store(len(server.Members) == 1) // A lone member has every earlier commit.
	}
}

// current returns the latest term, or nil if a router hides the primaries.
func (t *topology) current() *term {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.term
}
