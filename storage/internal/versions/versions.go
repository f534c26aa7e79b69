// Package versions spares an owner's commit a read, on a server that can test a record's
// version but not its value.
//
// An owner's condition expects the value that its previous commit wrote, and the answer to
// that commit gave the version. A server never gives a key the same version twice. So one
// that is out of date has the commit refused, and cannot let a false condition through.
package versions

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Cache holds the values that were last written under a condition, with their versions.
// The zero value is empty. It is safe for concurrent use.
type Cache struct {
	latest atomic.Pointer[[]entry]
}

type entry struct {
	storage.Write
	version uint64
}

// Remember notes a committed batch, given the version of the write at each position.
func (c *Cache) Remember(batch storage.Batch, versionAt func(position int) uint64) {
	var entries []entry
	for i, w := range batch.Writes {
		if w.Value != nil && slices.ContainsFunc(batch.Conditions, func(c storage.Condition) bool { return c.Key == w.Key }) {
			entries = append(entries, entry{w, versionAt(i)})
		}
	}
	if entries != nil {
		c.latest.Store(&entries)
	}
}

// Lookup returns a version at which a condition held, if it knows one.
func (c *Cache) Lookup(condition storage.Condition) (version uint64, known bool) {
	if entries := c.latest.Load(); entries != nil {
		for _, e := range *entries {
			if e.Key == condition.Key && bytes.Equal(e.Value, condition.Value) {
				return e.version, true
			}
		}
	}
	return 0, false
}
