package mongodb

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// cleanupTimeout bounds a call that only frees something on the server. It is short,
// because the server also cleans up by itself.
const cleanupTimeout = 500 * time.Millisecond

// A Client is one pool of connections and one change stream, shared by any
// number of namespaces. It is safe for concurrent use.
type Client struct {
	mongo        *mongo.Client
	records      *mongo.Collection
	linearizable *mongo.Collection // the same collection, for linearizable reads
	notices      *mongo.Collection
	handles      *remote.Client
	outbox       chan notice
	timeout      time.Duration // the limit on each call

	topology topology
	evicting atomic.Bool
	spared   sync.Map // its keys are the ids of the sessions that are committing
	closing  sync.Once
}

// Connect connects to the database of a URL that names no namespace. It fails
// within seconds if no primary answers.
func Connect(ctx context.Context, url string) (*Client, error) { return connectURL(ctx, url, false) }

func connectURL(ctx context.Context, url string, readOnly bool) (*Client, error) {
	// For mongodb+srv://, the driver looks the servers up in DNS as it parses the URL.
	s, err := remote.Abandonable(ctx, func() (settings, error) { return parseURL(url) }, func(settings) {})
	if err != nil {
		return nil, fmt.Errorf("mongodb: %w", err)
	}
	s.readOnly = readOnly
	c, err := connect(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("mongodb: connect to %s: %w", s.servers, err)
	}
	return c, nil
}

func connect(ctx context.Context, s settings) (*Client, error) {
	c := &Client{handles: remote.NewClient("mongodb", limits, s.timeout), outbox: make(chan notice, outboxSize), timeout: s.timeout}
	c.handles.ReadOnly = s.readOnly
	var err error
	c.mongo, err = mongo.Connect(s.driver.SetServerMonitor(c.topology.monitor()))
	if err != nil {
		return nil, err
	}
	database := c.mongo.Database(s.database)
	c.records = database.Collection("records")
	// A notice need not be durable. But the change stream shows a write only once it is
	// journaled, and asking for that spares the wait for the next periodic flush.
	c.notices = database.Collection("notices", options.Collection().SetWriteConcern(&writeconcern.WriteConcern{W: 1, Journal: new(true)}))
	c.linearizable = c.records.Clone(options.Collection().SetReadConcern(readconcern.Linearizable()))

	ctx, cancel := context.WithTimeout(ctx, max(s.timeout, *s.driver.ServerSelectionTimeout))
	defer cancel()
	stream, err := c.watch(ctx)
	if err != nil {
		return nil, errors.Join(c.topology.explain(err), c.Close())
	}
	c.handles.Go(func(ctx context.Context) { c.listen(ctx, stream) })
	c.handles.Go(c.sendOutbox)
	if err := c.checkNotEmptied(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close closes the connections and every Store on them. It may be called twice.
func (c *Client) Close() (err error) {
	c.closing.Do(func() {
		c.handles.Close()
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		defer cancel()
		err = c.mongo.Disconnect(ctx)
	})
	return err
}
