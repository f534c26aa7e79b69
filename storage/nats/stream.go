package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

// openStream finds or creates the stream, and refuses one that could lose a record.
// Apart from an upgrade it changes no stream, since an operator may have tuned it.
func (c *Client) openStream(ctx context.Context, s settings) error {
	js, err := jetstream.NewWithAPIPrefix(c.conn, c.api)
	if err != nil {
		return err
	}
	syncing, err := c.askMonitors(ctx, s)
	if err != nil {
		return err
	}
	// The limit starts here, so that a silent monitor does not use it up.
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	stream, err := c.findStream(limited, js, s)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if err := checkStream(upgraded(info.Config), s.replicas); err != nil {
		return err
	}
	if !s.syncUnchecked {
		if err := syncing.checkMajority(info); err != nil {
			return err
		}
	}
	return (&upgrade{Client: c, js: js, stream: stream, timeout: s.timeout}).run(ctx)
}

func (c *Client) findStream(ctx context.Context, js jetstream.JetStream, s settings) (stream jetstream.Stream, err error) {
	want := jetstream.StreamConfig{
		Name:               c.stream,
		Description:        "The state of tinyeventqueues pipelines",
		Subjects:           []string{recordRoot(c.stream) + ">"},
		Storage:            jetstream.FileStorage,
		Replicas:           s.replicas,
		Discard:            jetstream.DiscardNew,
		AllowRollup:        true,
		AllowAtomicPublish: true,
		AllowMsgTTL:        true,
	}
	if s.replicas == 0 && (s.domain != "" || c.conn.ConnectedClusterName() != "") {
		want.Replicas = 3
	}
	err = retry(ctx, func(ctx context.Context) (err error) {
		stream, err = js.Stream(ctx, c.stream)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			if s.readOnly {
				return storage.ErrNoStore
			}
			stream, err = createStream(ctx, js, &want, s.replicas == 0)
		}
		if enabled, _ := c.conn.ConnectedServerJetStream(); !enabled && s.domain == "" && c.conn.IsConnected() && errors.Is(err, nats.ErrNoResponders) {
			return errors.New("JetStream is off: start nats-server with -js, or name the domain that has it with ?domain=NAME")
		}
		return err
	})
	if s.domain != "" && errors.Is(err, nats.ErrNoResponders) {
		return nil, fmt.Errorf("no server answers for the JetStream domain %s: %w", s.domain, err)
	} else if err != nil {
		return nil, fmt.Errorf("find or create stream %s with replicas=%d: %w", c.stream, max(want.Replicas, 1), err)
	}
	return stream, nil
}

// createStream may lower the replicas to one if anyReplicas is set, because only a
// domain's own servers know whether they are a cluster.
func createStream(ctx context.Context, js jetstream.JetStream, want *jetstream.StreamConfig, anyReplicas bool) (jetstream.Stream, error) {
	_, err := js.CreateStream(ctx, *want)
	if anyReplicas && hasCode(err, codeNotClustered) {
		want.Replicas = 1
		_, err = js.CreateStream(ctx, *want)
	}
	if err != nil {
		return nil, err
	}
	// Only this answer says which servers hold the stream. In a cluster it may come from
	// a server that has not yet heard of the new stream.
	var backoff remote.Backoff
	for {
		stream, err := js.Stream(ctx, want.Name)
		if !errors.Is(err, jetstream.ErrStreamNotFound) || !backoff.Wait(ctx) {
			return stream, err
		}
	}
}

// checkStream refuses a stream that could lose a record or tear a commit.
func checkStream(have jetstream.StreamConfig, replicas int) error {
	subject := recordRoot(have.Name) + ">"
	var needs []string
	for need, met := range map[string]bool{
		"the subject " + subject:                slices.Contains(have.Subjects, subject) && have.SubjectTransform == nil,
		"file storage":                          have.Storage == jetstream.FileStorage,
		"retention by limits":                   have.Retention == jetstream.LimitsPolicy,
		"no max_age":                            have.MaxAge == 0,
		"no max_msgs_per_subject":               have.MaxMsgsPerSubject <= 0,
		"discard new, but not for each subject": have.Discard == jetstream.DiscardNew && !have.DiscardNewPerSubject,
		"allow_rollup_hdrs, and no deny_purge":  have.AllowRollup && !have.DenyPurge,
		"allow_atomic":                          have.AllowAtomicPublish,
		"allow_msg_ttl":                         have.AllowMsgTTL,
		"acknowledgements":                      !have.NoAck,
		fmt.Sprintf("a max_msg_size of at least %d", maxMessageBytes): have.MaxMsgSize <= 0 || int(have.MaxMsgSize) >= maxMessageBytes,
		fmt.Sprintf("%d replicas, as the URL says", replicas):         replicas == 0 || have.Replicas == replicas,
	} {
		if !met {
			needs = append(needs, need)
		}
	}
	if len(needs) > 0 {
		slices.Sort(needs)
		return fmt.Errorf("stream %s needs %s: edit it, or name another with ?stream=NAME", have.Name, strings.Join(needs, "; "))
	}
	return nil
}
