package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// River is River on SQLite, with jobs that are unique by source and id.
//
// Its lever is the fetch cooldown. The least that it allows is best for latency,
// and a longer one makes fewer and larger fetches, which is best for rate.
func River() System {
	var s System
	for _, cooldown := range []time.Duration{time.Millisecond, 20 * time.Millisecond, 100 * time.Millisecond} {
		s.Tunings = append(s.Tunings, Tuning{
			Name: fmt.Sprint("fetch cooldown ", cooldown),
			Open: func(ctx context.Context, dir string, handle Handler) (Queue, error) {
				return openRiver(ctx, dir, cooldown, handle)
			},
		})
	}
	return s
}

// riverJob shadows the two fields of its event that make it unique.
type riverJob struct {
	event.Event
	ID     string `json:"event_id" river:"unique"`
	Source string `json:"source" river:"unique"`
}

func (riverJob) Kind() string { return "event" }

type riverQueue struct {
	db       *sql.DB
	client   *river.Client[*sql.Tx]
	settled  *counter
	listener sync.WaitGroup
}

func openRiver(ctx context.Context, dir string, cooldown time.Duration, handle Handler) (Queue, error) {
	db, err := openDatabase(ctx, dir)
	if err != nil {
		return nil, err
	}
	q := &riverQueue{db: db, settled: newCounter()}
	if err := q.start(ctx, cooldown, handle); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return q, nil
}

func (q *riverQueue) start(ctx context.Context, cooldown time.Duration, handle Handler) error {
	driver, silent := riversqlite.New(q.db), slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: silent})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverJob]) error {
		e := &job.Args.Event
		e.ID, e.Source = job.Args.ID, job.Args.Source
		handle(e)
		return nil
	}))
	q.client, err = river.NewClient(driver, &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1024}},
		Workers: workers, FetchCooldown: cooldown, FetchPollInterval: cooldown, Logger: silent,
	})
	if err != nil {
		return err
	}
	// River reports a completion after its commit, and drops the report if this
	// channel is full. Stop closes it.
	completions, _ := q.client.SubscribeConfig(&river.SubscribeConfig{
		Kinds: []river.EventKind{river.EventKindJobCompleted}, ChanSize: 1 << 16,
	})
	if err := q.client.Start(ctx); err != nil {
		return err
	}
	q.listener.Go(func() {
		for range completions {
			q.settled.add(1)
		}
	})
	return nil
}

func (q *riverQueue) Enqueue(ctx context.Context, events []event.Event) error {
	options := &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}}
	jobs := make([]river.InsertManyParams, len(events))
	for i, e := range events {
		jobs[i] = river.InsertManyParams{Args: riverJob{e, e.ID, e.Source}, InsertOpts: options}
	}
	_, err := q.client.InsertMany(ctx, jobs)
	return err
}

func (q *riverQueue) Await(ctx context.Context, n int) error { return q.settled.await(ctx, n) }

func (q *riverQueue) Check(ctx context.Context, n int) error {
	return errors.Join(
		expect(ctx, q.db, "SELECT count(*) FROM river_job WHERE state = 'completed'", n),
		expect(ctx, q.db, "SELECT count(*) FROM river_job", n),
	)
}

func (q *riverQueue) Close() error {
	err := q.client.Stop(context.Background())
	q.listener.Wait()
	return errors.Join(err, q.db.Close())
}
