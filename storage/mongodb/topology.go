package mongodb

import (
	"errors"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/event"
)

var (
	errStandalone  = errors.New("the server is not a replica set, which transactions need: start mongod with --replSet rs0 and run rs.initiate() once; one member is enough")
	errUninitiated = errors.New("the replica set has no configuration yet: run rs.initiate() once")
)

// A topology follows what the servers say of themselves.
type topology struct {
	latest atomic.Pointer[event.ServerDescription]
}

func (t *topology) monitor() *event.ServerMonitor {
	return &event.ServerMonitor{
		ServerHeartbeatSucceeded: func(e *event.ServerHeartbeatSucceededEvent) { t.latest.Store(new(e.Reply)) },
	}
}

// explain replaces an error that is due to a server unfit for use. The driver's
// own names neither the cause nor the remedy.
func (t *topology) explain(err error) error {
	if server := t.latest.Load(); server != nil {
		switch server.Kind {
		case "Standalone":
			return errStandalone
		case "RSGhost":
			return errUninitiated
		}
	}
	return err
}

// alone reports whether the primary is the only member that can be one.
func (t *topology) alone() bool {
	server := t.latest.Load()
	return server != nil && server.Kind == "RSPrimary" && len(server.Members) == 1
}
