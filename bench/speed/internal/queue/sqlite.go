package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	_ "modernc.org/sqlite" // the engine that the pipeline uses too
)

// openDatabase opens SQLite for a peer, as durable as the pipeline's: a write-ahead
// log that is synced at each commit. River and goqite both advise one connection.
func openDatabase(ctx context.Context, dir string) (*sql.DB, error) {
	const settings = "?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)" +
		"&_pragma=temp_store(MEMORY)&_pragma=cache_size(-65536)&_txlock=immediate"
	db, err := sql.Open("sqlite", filepath.Join(dir, "store.db")+settings)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	const full = 2
	if err := expect(ctx, db, "PRAGMA synchronous", full); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// expect fails unless a query gives the number wanted.
func expect(ctx context.Context, db *sql.DB, query string, want int) error {
	var got int
	if err := db.QueryRowContext(ctx, query).Scan(&got); err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("%s gives %d, not %d", query, got, want)
	}
	return nil
}
