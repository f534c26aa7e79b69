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

// readBoard reads task_events a page at a time. It holds no lock between pages,
// so it neither stalls the board's owner nor keeps it from a checkpoint.
func readBoard(ctx context.Context, path string, m mapper, visit func(Record) error) error {
	file, err := filepath.Abs(path)
	if err == nil {
		file, err = filepath.EvalSymlinks(file) // The journals lie beside the real file.
	}
	if err != nil {
		return err
	}
	for after := int64(math.MinInt64); ; {
		page, err := readPageUntouched(ctx, file, after)
		if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_NOTADB {
			return identifyNonDatabase(file)
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if len(page) == 0 {
			return nil
		}
		for i := range page {
			record := m.kanban(&page[i])
			record.Number, after = page[i].id, page[i].id
			if err := visit(record); err != nil {
				return err
			}
		}
	}
}

// readPageUntouched reads a page and leaves no file behind. SQLite creates -wal
// and -shm files even for a read-only connection, so a board that nobody has
// open is read as immutable. That takes no lock and sees no journal, so it
// counts only if the board has stayed at rest.
func readPageUntouched(ctx context.Context, path string, after int64) ([]row, error) {
	if before, ok := atRest(path); ok {
		page, err := readPage(ctx, boardURL(path, "mode=ro&immutable=1"), after)
		if now, ok := atRest(path); ok && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime()) {
			return page, err
		}
	}
	return readPage(ctx, boardURL(path, "mode=ro&_pragma=busy_timeout(30000)"), after)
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
	if path = filepath.ToSlash(path); !strings.HasPrefix(path, "/") {
		path = "/" + path // before a drive letter
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String()
}
