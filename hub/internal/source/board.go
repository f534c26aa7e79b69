package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

func readBoard(ctx context.Context, path string, m mapper, visit func(Record) error) error {
	return eventsTable.read(ctx, path, func(r tableRow) error {
		v := r.values
		record := m.kanban(&row{id: r.id, task: v[0].V, kind: v[1].V, attempt: v[2].V, createdAt: v[3].V, payload: v[4]})
		record.Number = r.id
		return visit(record)
	})
}

// ReadTasks calls visit with each task of a board. Some boards have no such table.
func ReadTasks(ctx context.Context, path string, visit func(id, title, status, createdTS string)) error {
	return tasksTable.read(ctx, path, func(r tableRow) error {
		if v := r.values; v[0].V != "" {
			visit(strings.ToValidUTF8(v[0].V, "\uFFFD"), strings.ToValidUTF8(v[1].V, "\uFFFD"), keyword(v[2].V), normalTime(v[3].V))
		}
		return nil
	})
}

// RealPath returns the absolute path of a board's file, beside which its journals lie.
func RealPath(path string) (string, error) {
	file, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(file)
}

// read reads a table a page at a time. It holds no lock between pages, so it neither
// stalls the board's owner nor keeps it from a checkpoint.
func (t table) read(ctx context.Context, path string, visit func(tableRow) error) error {
	file, err := RealPath(path)
	if err != nil {
		return err
	}
	for after := int64(math.MinInt64); ; {
		page, err := t.readPageUntouched(ctx, file, after)
		if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_NOTADB {
			return identifyNonDatabase(file)
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if len(page) == 0 {
			return nil
		}
		for _, row := range page {
			if err := visit(row); err != nil {
				return err
			}
			after = row.id
		}
	}
}

// readPageUntouched reads a page and leaves no file behind. SQLite creates -wal
// and -shm files even for a read-only connection, so a board that nobody has
// open is read as immutable. That takes no lock and sees no journal, so it
// counts only if the board has stayed at rest.
func (t table) readPageUntouched(ctx context.Context, path string, after int64) ([]tableRow, error) {
	if before, ok := atRest(path); ok {
		page, err := t.readPage(ctx, boardURL(path, "mode=ro&immutable=1"), after)
		if now, ok := atRest(path); ok && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime()) {
			return page, err
		}
	}
	return t.readPage(ctx, boardURL(path, "mode=ro&_pragma=busy_timeout(30000)"), after)
}

// atRest describes the database if it has no journal.
func atRest(path string) (fs.FileInfo, bool) {
	for _, suffix := range []string{"-wal", "-journal"} {
		if _, err := os.Lstat(path + suffix); err == nil {
			return nil, false
		}
	}
	info, err := os.Stat(path)
	return info, err == nil
}

// boardURL escapes an absolute path, in which "?", "#" and "%" are ordinary.
func boardURL(path, query string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // before a drive letter
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String()
}
