package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ensureStream creates the stream, or checks the one that is there. It changes
// none, since an operator may have tuned it.
func (c *Client) ensureStream(ctx context.Context, replicas int) error {
	js, err := jetstream.New(c.conn)
	if err != nil {
		return err
	}
	want := jetstream.StreamConfig{
		Name:               c.stream,
		Description:        "The state of tinyeventqueues pipelines",
		Subjects:           []string{recordRoot(c.stream) + ">"},
		Storage:            jetstream.FileStorage,
		Replicas:           replicas,
		MaxMsgsPerSubject:  1,
		Discard:            jetstream.DiscardNew,
		AllowAtomicPublish: true,
		AllowMsgTTL:        true,
	}
	if replicas == 0 && c.conn.ConnectedClusterName() != "" {
		want.Replicas = 3
	}
	var stream jetstream.Stream
	err = retry(ctx, func(ctx context.Context) (err error) {
		if stream, err = js.Stream(ctx, c.stream); errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = js.CreateStream(ctx, want)
		}
		if enabled, _ := c.conn.ConnectedServerJetStream(); !enabled && c.conn.IsConnected() && errors.Is(err, nats.ErrNoResponders) {
			return errors.New("JetStream is off: start nats-server with -js")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("find or create stream %s with replicas=%d: %w", c.stream, max(want.Replicas, 1), err)
	}
	return checkStream(stream.CachedInfo().Config, replicas)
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
		"max_msgs_per_subject 1":                have.MaxMsgsPerSubject == 1,
		"discard new, but not for each subject": have.Discard == jetstream.DiscardNew && !have.DiscardNewPerSubject,
		"allow_atomic":                          have.AllowAtomicPublish,
		"allow_msg_ttl":                         have.AllowMsgTTL,
		"acknowledgements":                      !have.NoAck,
		fmt.Sprintf("%d replicas, as the URL says", replicas): replicas == 0 || have.Replicas == replicas,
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
