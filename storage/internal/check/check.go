// Package check holds the rules of the storage interface that every backend applies
// before it touches its database. Its errors wrap [storage.ErrInvalid].
package check

import (
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// MaxKeyBytes is the length of the longest key.
const MaxKeyBytes = 128

// Key checks a record's key.
func Key(key string) error {
	if len(key) > MaxKeyBytes {
		return invalid("a key has %d bytes, and the limit is %d", len(key), MaxKeyBytes)
	}
	for part := range strings.SplitSeq(key, "/") {
		if !IsPart(part) {
			return invalid(`key %q is not parts of [a-z0-9_-] joined by "/"`, key)
		}
	}
	return nil
}

// Prefix checks the prefix of a scan.
func Prefix(prefix string) error {
	if prefix == "" {
		return nil
	}
	key, ok := strings.CutSuffix(prefix, "/")
	if !ok {
		return invalid(`prefix %.128q does not end in "/"`, prefix)
	}
	return Key(key)
}

// LockName checks the name of a lock.
func LockName(name string) error {
	if len(name) > MaxKeyBytes || !IsPart(name) {
		return invalid("lock name %.128q is not 1 to %d bytes of [a-z0-9_-]", name, MaxKeyBytes)
	}
	return nil
}

// IsPart reports whether s is one or more of [a-z0-9_-].
func IsPart(s string) bool {
	for _, c := range []byte(s) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' && c != '-' {
			return false
		}
	}
	return s != ""
}

// PrefixEnd returns a string above every key that starts with prefix and below
// every later key, so that a scan is the range from prefix to PrefixEnd(prefix).
func PrefixEnd(prefix string) string { return prefix + "~" }

// Batch checks a batch against the interface's rules and a backend's limits.
func Batch(batch storage.Batch, limits storage.Limits) error {
	if len(batch.Writes) > limits.Writes {
		return invalid("a batch has %d writes, and the limit is %d", len(batch.Writes), limits.Writes)
	}
	conditioned := make(map[string]bool, len(batch.Writes))
	total := 0
	for _, w := range batch.Writes {
		if err := record(w.Key, w.Value, limits); err != nil {
			return err
		}
		if _, written := conditioned[w.Key]; written {
			return invalid("key %q is written twice", w.Key)
		}
		conditioned[w.Key] = false
		total += len(w.Key) + len(w.Value)
	}
	if total > limits.BatchBytes {
		return invalid("a batch has %d bytes, and the limit is %d", total, limits.BatchBytes)
	}
	for _, c := range batch.Conditions {
		if err := record(c.Key, c.Value, limits); err != nil {
			return err
		}
		switch already, written := conditioned[c.Key]; {
		case !written:
			return invalid("key %q has a condition but no write", c.Key)
		case already:
			return invalid("key %q has two conditions", c.Key)
		}
		conditioned[c.Key] = true
	}
	return nil
}

func record(key string, value []byte, limits storage.Limits) error {
	if err := Key(key); err != nil {
		return err
	}
	if value != nil && len(value) == 0 {
		return invalid("the value of %q is empty", key)
	}
	if len(value) > limits.ValueBytes {
		return invalid("the value of %q has %d bytes, and the limit is %d", key, len(value), limits.ValueBytes)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", storage.ErrInvalid, fmt.Sprintf(format, args...))
}
