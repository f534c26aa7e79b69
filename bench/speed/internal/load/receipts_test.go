package load

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
)

func TestReceiptsWantEachEventOnce(t *testing.T) {
	for want, handled := range map[string][]int{
		"": {6, 5}, "event 6 0 times": {5}, "event 5 2 times": {5, 5, 6}, "never sent": {5, 6, 7},
	} {
		r := NewReceipts(Webhooks(5, 2))
		for _, n := range handled {
			r.Handle(new(traffic.Webhook(n, 1)))
		}
		if err := r.Check(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("after %v: got %v, want %q", handled, err, want)
		}
	}
}
