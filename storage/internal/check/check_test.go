package check_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

func FuzzKey(f *testing.F) {
	for _, seed := range []string{"", "a", "a/b-_9", "a/", "a//b", "A", "a\n", strings.Repeat("k", 128), strings.Repeat("k", 129)} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^[a-z0-9_-]+(/[a-z0-9_-]+)*$`)
	f.Fuzz(func(t *testing.T, key string) {
		valid := grammar.MatchString(key) && len(key) <= 128
		if (check.Key(key) == nil) != valid || (check.Prefix(key+"/") == nil) != valid {
			t.Errorf("Key or Prefix disagrees with the grammar on %q", key)
		}
		if (check.LockName(key) == nil) != (valid && !strings.Contains(key, "/")) {
			t.Errorf("LockName disagrees with the grammar on %q", key)
		}
		if valid && (check.Prefix(key) == nil || key >= check.PrefixEnd("")) {
			t.Errorf("%q is a prefix, or lies past the end", key)
		}
	})
}

func TestBatchErrorsNameTheCause(t *testing.T) {
	type writes = []storage.Write
	type conditions = []storage.Condition
	limits, full := storage.Limits{Writes: 2, ValueBytes: 4, BatchBytes: 9}, []byte("1234")
	for want, batch := range map[string]storage.Batch{
		"3 writes, and the limit is 2": {Writes: writes{{Key: "a"}, {Key: "b"}, {Key: "c"}}},
		"5 bytes, and the limit is 4":  {Writes: writes{{Key: "a", Value: []byte("12345")}}},
		"10 bytes, and the limit is 9": {Writes: writes{{Key: "a", Value: full}, {Key: "b", Value: full}}},
		"written twice":                {Writes: writes{{Key: "a"}, {Key: "a"}}},
		"is empty":                     {Conditions: conditions{{Key: "a", Value: []byte{}}}},
		"no write":                     {Conditions: conditions{{Key: "a"}}},
		"two conditions":               {Conditions: conditions{{Key: "a"}, {Key: "a"}}, Writes: writes{{Key: "a"}}},
	} {
		if err := check.Batch(batch, limits); !errors.Is(err, storage.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
