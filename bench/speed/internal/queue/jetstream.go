package queue

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const subject = "events"

// JetStream is an embedded NATS server with SyncAlways, which deduplicates by
// message id. Its client is connected in process, a batch is one atomic publish,
// and a pull consumer keeps a thousand messages requested.
//
// The stream keeps what is acknowledged, so that an acknowledgement costs no
// removal. Acknowledging a hundred messages at once saves work under load.
func JetStream() System {
	return System{byAckPolicy(func(ctx context.Context, dir string, policy jetstream.AckPolicy, handle Handler) (Queue, error) {
		return openJetStream(ctx, dir, policy, func(data []byte) error {
			var e event.Event
			err := json.Unmarshal(data, &e)
			handle(&e)
			return err
		})
	})}
}

func byAckPolicy(open func(context.Context, string, jetstream.AckPolicy, Handler) (Queue, error)) []Tuning {
	tuning := func(name string, policy jetstream.AckPolicy) Tuning {
		return Tuning{name, func(ctx context.Context, dir string, handle Handler) (Queue, error) {
			return open(ctx, dir, policy, handle)
		}}
	}
	return []Tuning{
		tuning("an ack for each", jetstream.AckExplicitPolicy),
		tuning("an ack for up to 100", jetstream.AckAllPolicy),
	}
}

// A messageHandler decodes a message and hands it to a [Handler].
type messageHandler func(data []byte) error

type jetStreamQueue struct {
	server   *server.Server
	conn     *nats.Conn
	client   jetstream.JetStream
	consumer jetstream.Consumer
	pull     jetstream.ConsumeContext
	handled  *counter
}

func openJetStream(ctx context.Context, dir string, policy jetstream.AckPolicy, handle messageHandler) (*jetStreamQueue, error) {
	s, err := server.NewServer(&server.Options{
		JetStream: true, StoreDir: dir, SyncAlways: true, DontListen: true, NoLog: true, NoSigs: true,
	})
	if err != nil {
		return nil, err
	}
	s.Start()
	q := &jetStreamQueue{server: s, handled: newCounter()}
	if err := q.connect(ctx, policy, handle); err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *jetStreamQueue) connect(ctx context.Context, policy jetstream.AckPolicy, handle messageHandler) (err error) {
	if !q.server.ReadyForConnections(waitTimeout) {
		return errors.New("the NATS server did not start")
	}
	q.conn, err = nats.Connect("", nats.InProcessServer(q.server))
	if err != nil {
		return err
	}
	q.client, err = jetstream.New(q.conn, jetstream.WithDefaultTimeout(waitTimeout))
	if err != nil {
		return err
	}
	stream, err := q.client.CreateStream(ctx, jetstream.StreamConfig{
		Name: subject, Storage: jetstream.FileStorage, Duplicates: time.Hour, AllowAtomicPublish: true,
	})
	if err != nil {
		return err
	}
	q.consumer, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "handler", AckPolicy: policy, AckWait: waitTimeout, MaxAckPending: 10_000,
	})
	if err != nil {
		return err
	}
	q.pull, err = q.consumer.Consume(func(m jetstream.Msg) {
		if err := take(m, policy, handle); err != nil {
			q.handled.fail(err)
		}
		q.handled.add(1)
	}, jetstream.PullMaxMessages(1000))
	return err
}

func take(m jetstream.Msg, policy jetstream.AckPolicy, handle messageHandler) error {
	if err := handle(m.Data()); err != nil {
		return err
	}
	if policy == jetstream.AckAllPolicy {
		if about, err := m.Metadata(); err != nil || about.NumPending > 0 && about.Sequence.Consumer%100 != 0 {
			return err
		}
	}
	return m.Ack()
}

// Enqueue waits only for the last message, whose answer stands for the batch.
func (q *jetStreamQueue) Enqueue(ctx context.Context, events []event.Event) (err error) {
	for i := range events {
		e, m := &events[i], nats.NewMsg(subject)
		m.Data, err = json.Marshal(e)
		if err != nil {
			return err
		}
		m.Header.Set(jetstream.MsgIDHeader, e.Source+"/"+e.ID)
		last := i == len(events)-1
		if len(events) > 1 {
			m.Header.Set(server.JSBatchId, events[0].ID)
			m.Header.Set(server.JSBatchSeq, strconv.Itoa(i+1))
			if last {
				m.Header.Set(server.JSBatchCommit, "1")
			}
		}
		if last {
			_, err = q.client.PublishMsg(ctx, m)
		} else {
			err = q.conn.PublishMsg(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Await ends when the server has taken the last acknowledgement. It writes those
// in the background and tells no client when, so JetStream is spared that sync.
func (q *jetStreamQueue) Await(ctx context.Context, n int) error {
	if err := q.handled.await(ctx, n); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for {
		if info, err := q.consumer.Info(ctx); err != nil || info.AckFloor.Stream >= uint64(n) {
			return err
		}
	}
}

func (q *jetStreamQueue) Check(ctx context.Context, n int) error {
	info, err := q.consumer.Info(ctx)
	if err != nil {
		return err
	}
	if info.AckFloor.Stream != uint64(n) || info.NumPending > 0 || info.NumAckPending > 0 {
		return fmt.Errorf("of %d messages %d are acknowledged, %d are out and %d wait",
			n, info.AckFloor.Stream, info.NumAckPending, info.NumPending)
	}
	return nil
}

func (q *jetStreamQueue) Close() error {
	if q.pull != nil {
		q.pull.Stop()
	}
	if q.conn != nil {
		q.conn.Close()
	}
	q.server.Shutdown()
	q.server.WaitForShutdown()
	return nil
}
