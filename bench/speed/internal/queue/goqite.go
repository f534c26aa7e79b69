package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"maragu.dev/goqite"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// goqiteReceives is how many messages the consumer takes in one transaction.
const goqiteReceives = 100

// Goqite is goqite on SQLite. It has no deduplication, and so does less than the rest.
//
// Its consumer is woken in process and never polls. One transaction deletes the
// messages just handled and receives the next. Starting at once is best for
// latency, and a pause lets single events share that commit.
func Goqite() System {
	var s System
	for _, pause := range []time.Duration{0, 20 * time.Millisecond} {
		s.Tunings = append(s.Tunings, Tuning{
			Name: fmt.Sprintf("%d receives a commit, pause %v", goqiteReceives, pause),
			Open: func(ctx context.Context, dir string, handle Handler) (Queue, error) {
				return openGoqite(ctx, dir, pause, handle)
			},
		})
	}
	return s
}

// goqiteSchema reads the file that goqite has its users run, and does not export.
var goqiteSchema = sync.OnceValues(func() ([]byte, error) {
	dir, err := moduleDir("maragu.dev/goqite")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "schema_sqlite.sql"))
})

type goqiteQueue struct {
	db       *sql.DB
	queue    *goqite.Queue
	wake     chan struct{}
	settled  *counter
	stop     chan struct{}
	consumer sync.WaitGroup
}

func openGoqite(ctx context.Context, dir string, pause time.Duration, handle Handler) (Queue, error) {
	schema, err := goqiteSchema()
	if err != nil {
		return nil, err
	}
	db, err := openDatabase(ctx, dir)
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, string(schema)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	q := &goqiteQueue{
		db: db, queue: goqite.New(goqite.NewOpts{DB: db, Name: "events", Timeout: waitTimeout}),
		wake: make(chan struct{}, 1), stop: make(chan struct{}), settled: newCounter(),
	}
	q.consumer.Go(func() {
		if err := q.consume(pause, handle); err != nil {
			q.settled.fail(err)
		}
	})
	return q, nil
}

func (q *goqiteQueue) consume(pause time.Duration, handle Handler) (err error) {
	for messages := []*goqite.Message(nil); ; {
		if len(messages) == 0 {
			select {
			case <-q.wake:
			case <-q.stop:
				return nil
			}
		}
		if len(messages) < goqiteReceives {
			time.Sleep(pause)
		}
		if messages, err = q.exchange(messages); err != nil {
			return err
		}
		for _, m := range messages {
			var e event.Event
			if err := json.Unmarshal(m.Body, &e); err != nil {
				return err
			}
			handle(&e)
		}
	}
}

// exchange settles the messages handled, and receives more in the same commit.
func (q *goqiteQueue) exchange(handled []*goqite.Message) (received []*goqite.Message, err error) {
	err = q.transact(func(ctx context.Context, tx *sql.Tx) error {
		for _, m := range handled {
			if err := q.queue.DeleteTx(ctx, tx, m.ID); err != nil {
				return err
			}
		}
		for len(received) < goqiteReceives {
			m, err := q.queue.ReceiveTx(ctx, tx)
			if m == nil {
				return err
			}
			received = append(received, m)
		}
		return nil
	})
	if err == nil {
		q.settled.add(len(handled))
	}
	return received, err
}

// transact uses a context that cannot end, since the driver spends a goroutine on
// each statement to watch one that can.
func (q *goqiteQueue) transact(work func(context.Context, *sql.Tx) error) error {
	tx, err := q.db.Begin()
	if err != nil {
		return err
	}
	if err := work(context.Background(), tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (q *goqiteQueue) Enqueue(ctx context.Context, events []event.Event) error {
	defer offer(q.wake, struct{}{})
	return errors.Join(ctx.Err(), q.transact(func(ctx context.Context, tx *sql.Tx) error {
		for i := range events {
			body, err := json.Marshal(&events[i])
			if err != nil {
				return err
			}
			if err := q.queue.SendTx(ctx, tx, goqite.Message{Body: body}); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (q *goqiteQueue) Await(ctx context.Context, n int) error { return q.settled.await(ctx, n) }

// Check can only find the table empty, since goqite keeps no trace of a message.
func (q *goqiteQueue) Check(ctx context.Context, _ int) error {
	return expect(ctx, q.db, "SELECT count(*) FROM goqite", 0)
}

func (q *goqiteQueue) Close() error {
	close(q.stop)
	q.consumer.Wait()
	return q.db.Close()
}
