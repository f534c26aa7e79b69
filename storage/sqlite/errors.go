package sqlite

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

var (
	errForeign  = errors.New("the file is another program's SQLite database; choose another path")
	errDamaged  = localfile.ErrDamaged
	errReadOnly = errors.New("the file or its folder is read-only")
)

// causes puts SQLite's result codes in words that a user can act on.
var causes = map[int]error{
	sqlite3.SQLITE_BUSY:     errors.New("another process has kept the file locked"),
	sqlite3.SQLITE_CANTOPEN: errors.New("the file and its folder must be readable and writable"),
	sqlite3.SQLITE_CORRUPT:  errDamaged,
	sqlite3.SQLITE_FULL:     errors.New("the disk is full"),
	sqlite3.SQLITE_IOERR:    errors.New("the disk is full or failing"),
	sqlite3.SQLITE_NOTADB:   errors.New("the file is not a SQLite database, or its start is damaged"),
	sqlite3.SQLITE_READONLY: errReadOnly,
}

// failed names the operation, the file and the cause of err, which may be nil.
func (s *Store) failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	if cause := causes[code(err)]; cause != nil {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return fmt.Errorf("sqlite: %s %s: %w", operation, s.path, err)
}

// code returns the primary result code in err, or SQLITE_OK if it has none.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}
