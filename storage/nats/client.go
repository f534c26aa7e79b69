package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	// maxBatches stays under the 50 unfinished batches that a stream allows.
	maxBatches = 32

	// headerBytes is more than the headers of any message take.
	headerBytes = 1 << 10
)

var maxMessageBytes = limits.ValueBytes + headerBytes

// A Client is one connection and one subscription, shared by any number of
// namespaces. It is safe for concurrent use.
type Client struct {
	conn    *nats.Conn
	link    link
	stream  string
	api     string // starts the subject of each request to JetStream
	records string // starts the subject of each record
	handles *remote.Client

	batches     chan struct{} // holds a token for each batch in flight
	inFlight    inFlight
	expirer     expirer
	resendAfter time.Duration // replyTimeout, unless a test shortens it
}

// Connect connects to the stream of a URL that names no namespace, and creates
// the stream if it is missing. It upgrades a stream of the first release. It fails
// within seconds if no server answers.
func Connect(ctx context.Context, url string) (*Client, error) { return connectURL(ctx, url, false) }

func connectURL(ctx context.Context, url string, readOnly bool) (*Client, error) {
	s, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("nats: %w", err)
	}
	s.readOnly = readOnly
	c, err := connect(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("nats: connect to %s: %w", s.address.Servers(), err)
	}
	return c, nil
}

func connect(ctx context.Context, s settings) (*Client, error) {
	conn, err := dial(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Client{
		conn: conn, stream: s.stream, api: s.apiPrefix(), records: recordRoot(s.stream),
		handles: remote.NewClient("nats", limits, s.timeout),
		batches: make(chan struct{}, maxBatches), resendAfter: replyTimeout,
	}
	c.handles.ReadOnly = s.readOnly
	c.expirer.conn = conn
	c.link.renew()
	conn.SetDisconnectErrHandler(func(*nats.Conn, error) { c.link.renew() })
	if err := c.orPermissionError(c.prepare(ctx, s)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// orPermissionError returns err, unless the server has denied a permission. It reports that
// to the connection, while a request only times out and a subscription seems to succeed.
func (c *Client) orPermissionError(err error) error {
	if denied := c.conn.LastError(); errors.Is(denied, nats.ErrPermissionViolation) {
		return denied
	}
	return err
}

func dial(ctx context.Context, s settings) (*nats.Conn, error) {
	dialTimeout := remote.Scale(remote.DialTimeout, s.timeout)
	options := append([]nats.Option{
		nats.Name(product),
		nats.Timeout(dialTimeout / time.Duration(min(len(s.address.Hosts), 3))),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// Nothing is kept for a later connection, so a commit that fails for want
		// of one is known not to have been sent.
		nats.ReconnectBufSize(-1),
		// A server that has gone silent is left for another within seconds.
		nats.PingInterval(remote.Scale(2*time.Second, s.timeout)),
		nats.FlusherTimeout(dialTimeout),
		nats.ReconnectOnFlusherError(),
		// The default handler prints.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, s.security...)
	return remote.Abandonable(ctx, func() (*nats.Conn, error) { return nats.Connect(s.urls(), options...) }, (*nats.Conn).Close)
}

func (c *Client) prepare(ctx context.Context, s settings) error {
	if err := checkServer(c.conn.ConnectedServerVersion(), c.conn.MaxPayload()); err != nil {
		return err
	}
	root := noticeRoot(c.stream)
	if _, err := c.conn.Subscribe(root+"*", func(m *nats.Msg) {
		c.handles.Wake(strings.TrimPrefix(m.Subject, root), string(m.Data))
	}); err != nil {
		return err
	}
	return c.openStream(ctx, s)
}

func checkServer(version string, maxPayload int64) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 12) {
		return fmt.Errorf("the server has version %s, and atomic batches need 2.12 or later", version)
	}
	if maxPayload < int64(maxMessageBytes) {
		return fmt.Errorf("the server's max_payload is %d bytes: raise it to at least %d", maxPayload, maxMessageBytes)
	}
	return nil
}

// Close closes the connection and every Store on it. It may be called twice.
func (c *Client) Close() error {
	c.handles.Close()
	c.expirer.flush()
	c.conn.Close()
	return nil
}
