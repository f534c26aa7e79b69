package bus_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

func TestNames(t *testing.T) {
	if !bus.IsUniqueName(":1.2") || bus.IsUniqueName("a.b") || !bus.IsObjectPath("/a") || bus.IsObjectPath("a") {
		t.Error("a name was misjudged")
	}
}
