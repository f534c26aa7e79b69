package head

import (
	"cmp"
	"errors"
	"fmt"
)

// A namespace whose head has Moving set is closed to instances, and the head's Owner
// then says why. It is empty in the target of a migration.
const (
	Emptying  = "moved"     // the source of a migration, whose target has everything
	Emptied   = "emptied"   // the same, once only its head is left
	Restoring = "restoring" // it is being filled from a backup
	Salvaging = "salvaging" // it is being filled from a damaged store
)

// ErrMoved is returned for a namespace that a migration has taken elsewhere.
var ErrMoved = errors.New("this namespace was moved by migrate")

// Refusal returns the reason why no instance may run on the namespace, or nil.
func (h Head) Refusal() error {
	switch {
	case !h.Moving:
		return nil
	case h.Owner == Emptied:
		return fmt.Errorf(`%w to %s: use that one, or run "tinyeventqueues migrate --reuse URL" with this URL to start a new store here`,
			ErrMoved, cmp.Or(h.MovedTo, "another store"))
	case h.Owner == Restoring:
		return errors.New("a restore into this namespace is unfinished: run the restore command again")
	case h.Owner == Salvaging:
		return errors.New(`a repair into this namespace is unfinished: run the same "check --repair" command again`)
	default:
		return errors.New("a migration of this namespace is unfinished: run the same migrate command again")
	}
}

// Moved reports whether a migration has left nothing here but this head.
func (h Head) Moved() bool { return h.Moving && h.Owner == Emptied }
