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

// A table says how to read one table of a board, whose columns differ between versions.
type table struct {
	name string
	// columns are read as text, because SQLite lets any column hold any type. One that
	// the table lacks is read as NULL, unless it is required.
	columns, required []string
}

var (
	eventsTable = table{"task_events", []string{"task_id", "kind", "run_id", "created_at", "payload"}, []string{"task_id", "kind", "created_at"}}
	tasksTable  = table{name: "tasks", columns: []string{"id", "title", "status", "created_at"}}
)

// A tableRow has a value for each of its table's columns. Its id is SQLite's rowid,
// because on old boards the id column of task_events is text and may be null.
type tableRow struct {
	id     int64
	values []sql.Null[string]
}

// readPage returns the first rows whose rowid is above after.
func (t table) readPage(ctx context.Context, url string, after int64) ([]tableRow, error) {
	db, err := sql.Open("sqlite", url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	// Both queries share a transaction, as the owner may upgrade the schema at any time.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing is written.
	query, err := t.pageQuery(ctx, tx)
	if err != nil || query == "" {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, query, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var page []tableRow
	for size := 0; len(page) < pageRows && size < pageBytes && rows.Next(); {
		row := tableRow{values: make([]sql.Null[string], len(t.columns))}
		targets := []any{&row.id}
		for i := range row.values {
			targets = append(targets, &row.values[i])
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		page = append(page, row)
		for _, value := range row.values {
			size += len(value.V)
		}
	}
	return page, rows.Err()
}

// pageQuery fits the query to the board's columns. It is empty if the board lacks a
// table that has no required column.
func (t table) pageQuery(ctx context.Context, tx *sql.Tx) (string, error) {
	var names string
	err := tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(lower(name), ','), '') FROM pragma_table_info(?)`, t.name).Scan(&names)
	switch {
	case err != nil, names == "" && len(t.required) == 0:
		return "", err
	case names == "":
		return "", wrongFile("a database without a " + t.name + " table")
	}
	present := strings.Split(names, ",")
	selected := []string{"rowid"}
	for _, column := range t.columns {
		switch {
		case slices.Contains(present, column):
			// The plus sign hides a declared type, so that the driver makes no date into a time.
			selected = append(selected, "+"+column)
		case slices.Contains(t.required, column):
			return "", wrongFile("a database whose " + t.name + " has no " + column + " column")
		default:
			selected = append(selected, "NULL")
		}
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + t.name + " WHERE rowid > ? ORDER BY rowid", nil
}
