package file

import (
	"bytes"
	"context"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// bbolt never changes a page in place, so each commit leaves old values in pages
// that are now free. This file overwrites those pages with zeros at three times: after a
// handle's first commit, in case a crash has left any; scrubDelay after a later commit;
// and on Close.
//
// bbolt.Compact would drop them too, but it copies every record to a second file, which
// needs as much space again while commits wait, and many times the CPU.
const scrubDelay = 10 * time.Minute

// scheduleScrub notes a commit. The caller holds the mutex.
func (s *Store) scheduleScrub() {
	if !s.committed {
		s.committed = true
		_ = s.db.zeroFreePages() // If it fails, the timer tries again.
	}
	if s.scrubTimer == nil {
		s.scrubTimer = time.AfterFunc(scrubDelay, s.scrubOnTimer)
	}
}

// scrubOnTimer has nobody to report to, so after a failure it tries again later.
func (s *Store) scrubOnTimer() {
	_ = s.locked(context.Background(), func() error {
		s.scrubTimer = nil
		err := s.db.zeroFreePages()
		if err != nil {
			s.scheduleScrub()
		}
		return err
	})
}

// Scrub implements [storage.Scrubber].
func (s *Store) Scrub(ctx context.Context) error {
	if s.readOnly {
		return failed("scrub", s.path, storage.ErrReadOnly)
	}
	return s.locked(ctx, func() error { return failed("scrub", s.path, s.db.zeroFreePages()) })
}

// zeroFreePages takes time in proportion to the file's free space.
func (db *database) zeroFreePages() error {
	// bbolt falls back on the previous commit if the latest meta page is damaged, so that
	// commit's pages must not be zeroed. After an empty commit, the previous one shares all
	// its pages with the latest but for its list of free pages, which is spared below.
	// If that commit fails, as on a full disk, erasing the text comes before keeping the fallback.
	previousIsCurrent := db.transact(writing, func(*bbolt.Tx) error { return nil }) == nil
	return db.transact(reading, func(tx *bbolt.Tx) error {
		info, err := db.file.Stat()
		if err != nil {
			return err
		}
		p := newPages(db, tx)
		free, valid := p.freePages(tx.ID())
		if !valid {
			return errDamaged
		}
		// A commit that failed or crashed may have written past the last page in use.
		for id := uint64(len(p.used)); (id+1)*p.pageBytes <= uint64(info.Size()); id++ {
			free = append(free, id)
		}
		if previousIsCurrent {
			if list, valid := newPages(db, tx).openFreelist(tx.ID() - 1); valid {
				free = slices.DeleteFunc(free, func(id uint64) bool { return list.holds(id * p.pageBytes) })
			}
		}
		return db.zero(free, int64(p.pageBytes))
	})
}

// zero overwrites those of the pages that are not zero already.
func (db *database) zero(pages []uint64, pageBytes int64) error {
	page, zeros := make([]byte, pageBytes), make([]byte, pageBytes)
	for _, id := range pages {
		at := int64(id) * pageBytes
		if _, err := db.file.ReadAt(page, at); err != nil {
			return err
		}
		if bytes.Equal(page, zeros) {
			continue
		}
		if _, err := db.file.WriteAt(zeros, at); err != nil {
			return err
		}
	}
	return db.file.Sync()
}
