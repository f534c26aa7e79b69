package source

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// A page ends at whichever of these it reaches first.
const (
	pageRows  = 4096
	pageBytes = 4 << 20
)

// A row is one of task_events. SQLite lets any column hold any type, so all but
// the id are read as text.
type row struct {
	id                             int64
	task, kind, attempt, createdAt string
	payload                        sql.Null[string]
}

// readPage returns the first rows whose rowid is above after.
func readPage(ctx context.Context, url string, after int64) ([]row, error) {
	db, err := sql.Open("sqlite", url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	// One transaction, as the owner may upgrade the schema at any time.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing is written.
	query, err := pageQuery(ctx, tx)
	if err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, query, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	page := make([]row, 0, pageRows)
	for size := 0; len(page) < pageRows && size < pageBytes && rows.Next(); {
		var r row
		if err := rows.Scan(&r.id, &r.task, &r.kind, &r.attempt, &r.createdAt, &r.payload); err != nil {
			return nil, err
		}
		page, size = append(page, r), size+len(r.payload.V)
	}
	return page, rows.Err()
}

// pageQuery fits the query to the board's columns. It goes by rowid, because
// on old boards id is text and may be null.
func pageQuery(ctx context.Context, tx *sql.Tx) (string, error) {
	var names string
	err := tx.QueryRowContext(ctx,
		`SELECT coalesce(group_concat(lower(name), ','), '') FROM pragma_table_info('task_events')`).Scan(&names)
	if err != nil {
		return "", err
	}
	if names == "" {
		return "", wrongFile("a database without a task_events table")
	}
	columns := strings.Split(names, ",")
	for _, needed := range []string{"task_id", "kind", "created_at"} {
		if !slices.Contains(columns, needed) {
			return "", wrongFile("a database whose task_events has no " + needed + " column")
		}
	}
	optional := func(column string) string {
		if slices.Contains(columns, column) {
			return column
		}
		return "NULL"
	}
	// The driver would turn a bare column that is declared a date into a time.
	return `SELECT rowid, coalesce(task_id, ''), coalesce(kind, ''), coalesce(` + optional("run_id") + `, ''),
		coalesce(created_at, ''), ` + optional("payload") + ` FROM task_events WHERE rowid > ? ORDER BY rowid`, nil
}
