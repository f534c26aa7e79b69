package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// A connection runs statements and keeps each one prepared. It uses the driver
// directly, since one connection has no need of database/sql's pool, goroutines
// and copies. It is not safe for concurrent use.
type connection struct {
	driver.Conn
	prepared map[string]statement
}

type statement interface {
	io.Closer
	driver.StmtExecContext
	driver.StmtQueryContext
}

// connect opens an existing file with SQLite's URI options. A driver of its own
// keeps out the hooks that the program may have put on the shared one.
func connect(path, options string) (*connection, error) {
	conn, err := new(sqlite.Driver).Open(fileURI(path) + "?_error_rc=1&" + options)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, prepared: map[string]statement{}}, nil
}

// fileURI escapes an absolute path. SQLite drops the slash before a drive letter.
func fileURI(path string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return "file://" + (&url.URL{Path: path}).EscapedPath()
}

func (c *connection) statement(sql string) (statement, error) {
	if s := c.prepared[sql]; s != nil {
		return s, nil
	}
	s, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	c.prepared[sql] = s.(statement)
	return c.prepared[sql], nil
}

func (c *connection) exec(sql string, args ...driver.Value) error {
	_, err := c.change(sql, args...)
	return err
}

// change is exec that counts the rows changed.
func (c *connection) change(sql string, args ...driver.Value) (rows int64, err error) {
	s, err := c.statement(sql)
	if err != nil {
		return 0, err
	}
	result, err := s.ExecContext(context.Background(), numbered(args))
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// query calls each for every row until it returns false. The values are its to keep.
func (c *connection) query(sql string, each func(row []driver.Value) bool, args ...driver.Value) error {
	s, err := c.statement(sql)
	if err != nil {
		return err
	}
	rows, err := s.QueryContext(context.Background(), numbered(args))
	if err != nil {
		return err
	}
	defer rows.Close()
	for row := make([]driver.Value, len(rows.Columns())); ; {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || !each(row) {
			return err
		}
	}
}

// first returns the first column of a query's first row, or T's zero value if
// there is no row.
func first[T any](c *connection, sql string, args ...driver.Value) (value T, err error) {
	typed := true
	err = c.query(sql, func(row []driver.Value) bool {
		value, typed = row[0].(T)
		return false
	}, args...)
	if !typed {
		err = errDamaged
	}
	return value, err
}

// transact runs f in a write transaction, and commits it if f succeeds.
func (c *connection) transact(f func() error) error {
	if err := c.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_ = c.exec("ROLLBACK") // After some errors SQLite has rolled back already.
		}
	}()
	err := f()
	if err == nil {
		err = c.exec("COMMIT")
	}
	committed = err == nil
	return err
}

func (c *connection) close() error {
	for _, s := range c.prepared {
		_ = s.Close() // It only repeats the statement's last error.
	}
	return c.Close()
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
