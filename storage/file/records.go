package file

import (
	"bytes"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// The root bucket's name says whose the file is and ends in its layout's number.
// Each record is a bucket in it with one value. bbolt rewrites a whole leaf for
// any change, and this keeps a large value out of its neighbours' leaf.
var (
	rootPrefix = []byte("tinyeventqueues.")
	rootName   = []byte("tinyeventqueues.1")
	valueName  = []byte("v")
)

// load returns a copy of a record's value, or nil if it is absent.
func load(records *bbolt.Bucket, key []byte) ([]byte, error) {
	record := records.Bucket(key)
	if record == nil {
		return nil, nil
	}
	value := record.Get(valueName)
	if len(value) == 0 || len(value) > limits.ValueBytes {
		return nil, errDamaged
	}
	return bytes.Clone(value), nil
}

// save puts a record, or deletes it if value is nil.
func save(records *bbolt.Bucket, key, value []byte) error {
	if value == nil {
		if records.Bucket(key) == nil {
			return nil
		}
		return records.DeleteBucket(key)
	}
	record, err := records.CreateBucketIfNotExists(key)
	if err != nil {
		return err
	}
	return record.Put(valueName, value)
}

// fill adds the records that a page asks for.
func fill(records *bbolt.Bucket, page *paging.Page) error {
	cursor := records.Cursor()
	for key, _ := cursor.Seek([]byte(page.After + "\x00")); key != nil; key, _ = cursor.Next() {
		if len(key) > check.MaxKeyBytes || string(key) <= page.After {
			return errDamaged
		}
		if string(key) >= page.Before {
			break
		}
		value, err := load(records, key)
		if err != nil || value == nil {
			return errDamaged
		}
		if !page.Add(string(key), value) {
			break
		}
	}
	return nil
}
