// Package paging builds a scan from short reads in key order. No transaction is
// open while the caller's visit runs, so it may call the store, and memory is
// bounded by one page.
package paging

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

const (
	pageRecords = 1000
	pageBytes   = 1 << 20
)

// A Page asks for the records with After < key < Before, in key order.
type Page struct {
	After, Before string

	records []storage.Write
	bytes   int
}

// Add keeps a record, and reports whether there is room for another. The page
// takes over the value. A read that is tried again carries on from After.
func (p *Page) Add(key string, value []byte) (more bool) {
	p.records = append(p.records, storage.Write{Key: key, Value: value})
	p.bytes += len(value)
	p.After = key
	return !p.full()
}

func (p *Page) full() bool { return len(p.records) >= pageRecords || p.bytes >= pageBytes }

// Scan implements [storage.Store.Scan] over read, which adds records to a page
// until it is full or there are no more.
func Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error, read func(*Page) error) error {
	if err := check.Prefix(prefix); err != nil {
		return err
	}
	for after := prefix; ; {
		page := Page{After: after, Before: check.PrefixEnd(prefix)}
		if err := read(&page); err != nil {
			return err
		}
		for _, record := range page.records {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(record.Key, record.Value); err != nil {
				return err
			}
		}
		if !page.full() {
			return nil
		}
		after = page.After
	}
}
