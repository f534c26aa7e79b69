package versions

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestOnlyAValueWrittenUnderAConditionIsKnown(t *testing.T) {
	one, head := []byte("1"), storage.Condition{Key: "head", Value: []byte("1")}
	var c Cache
	if _, known := c.Lookup(head); known {
		t.Error("an empty cache knows the head")
	}
	versionAt := func(position int) uint64 { return uint64(10 + position) }
	c.Remember(storage.Batch{
		Conditions: []storage.Condition{{Key: "head"}, {Key: "deleted"}},
		Writes:     []storage.Write{{Key: "plain", Value: one}, {Key: "deleted"}, {Key: "head", Value: one}},
	}, versionAt)
	c.Remember(storage.Batch{Writes: []storage.Write{{Key: "plain", Value: one}}}, versionAt)

	if version, known := c.Lookup(head); !known || version != 12 {
		t.Errorf("the head has version %d, known: %t; want 12", version, known)
	}
	for _, other := range []storage.Condition{{Key: "head", Value: []byte("2")}, {Key: "head"}, {Key: "plain", Value: one}, {Key: "deleted"}} {
		if _, known := c.Lookup(other); known {
			t.Errorf("%q is known", other)
		}
	}
}
