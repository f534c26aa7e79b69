package file

import (
	"bytes"

	"go.etcd.io/bbolt"
)

// verify checks the links, lengths and order of keys that bbolt trusts. One wrong byte there
// can make bbolt recurse or allocate until the process dies, which no recover prevents, or
// hand out a page that is in use. It reads every page of keys, and only the first page of a
// large value.
//
// bbolt's own Tx.Check cannot take its place. It trusts the same bytes, and it reads the
// memory map on a goroutine of its own, where a fault cannot be turned into a panic. So one
// flipped bit in a page's counts or offsets can make it end the process.
func verify(db *database, tx *bbolt.Tx) error {
	v := verifier{pages: newPages(db, tx)}
	v.pending = []link{{page: v.meta(tx.ID(), rootInMeta)}}
	for len(v.pending) > 0 {
		next := v.pending[0]
		v.pending = v.pending[1:]
		if r, valid := v.open(next.page); !valid || !v.checkRun(r, next) {
			return errDamaged
		}
	}
	if _, valid := v.freePages(tx.ID()); !valid {
		return errDamaged
	}
	return nil
}

type verifier struct {
	*pages
	pending []link // the pages that have been reached and not yet checked
}

// A link leads to a page whose keys start with first and stay below limit.
// Either is nil where the tree sets none.
type link struct {
	page         uint64
	first, limit []byte
}

// checkRun checks a branch or a leaf, and queues the pages that it leads to. bbolt finds
// a record, and a page's place in its parent, by the order of the keys.
func (v *verifier) checkRun(r run, from link) bool {
	isBranch := r.kind() == branchPage
	if !isBranch && r.kind() != leafPage || r.count() == 0 && (isBranch || from.first != nil) {
		return false
	}
	var previous []byte
	for i := range r.count() {
		e, valid := v.element(r, i)
		key := v.read(r, e.keyAt, e.keyBytes)
		if !valid || bytes.Compare(key, previous) <= 0 || i == 0 && from.first != nil && !bytes.Equal(key, from.first) {
			return false
		}
		previous = key
		if isBranch {
			if i > 0 {
				v.pending[len(v.pending)-1].limit = key
			}
			v.pending = append(v.pending, link{e.child, key, from.limit})
		} else if e.valueAt()+e.valueBytes > r.bytes || e.isBucket && (r.inline || !v.checkBucket(v.read(r, e.valueAt(), e.valueBytes))) {
			return false
		}
	}
	return from.limit == nil || bytes.Compare(previous, from.limit) < 0
}

// checkBucket queues a bucket's root page, or checks its inline leaf.
func (v *verifier) checkBucket(value []byte) bool {
	root, inline, valid := parseBucket(value)
	if root != 0 {
		v.pending = append(v.pending, link{page: root})
		return true
	}
	return valid && inline.kind() == leafPage && v.checkRun(inline, link{})
}
