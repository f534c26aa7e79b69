package file

import (
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	bolterrors "go.etcd.io/bbolt/errors"
)

func TestTheSystemsFailuresAreNotTakenForDamage(t *testing.T) {
	for err, want := range map[error]bool{
		&fs.PathError{Err: fs.ErrPermission}:   true,
		fmt.Errorf("mmap: %w", syscall.ENOMEM): true,
		syscall.ENOLCK:                         true,
		bolterrors.ErrChecksum:                 false,
		errDamaged:                             false,
	} {
		if isSystemError(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}
