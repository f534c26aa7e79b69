package service_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/service"
)

func TestOnlyOperatorsReadMessagesOrChangeThings(t *testing.T) {
	r := newRig(t)
	defer r.mustStart(`{"storage":"memory:","operators":["com.example.Absent","com.example.Console"]}`)()
	every := service.Manifest().Provides[0].Methods
	open := []string{"Ingest", "Stats", "IngestRaw"}
	wantAllowed := func(who string, peer *bus.Peer, want []string) {
		t.Helper()
		allowed := slices.DeleteFunc(slices.Clone(every), func(method string) bool {
			_, err := peer.Call(t.Context(), bus.Object{Destination: service.Name, Path: service.Path, Interface: service.Name}, method, json.RawMessage(`{}`))
			return err != nil && strings.Contains(err.Error(), "not an operator")
		})
		if !slices.Equal(allowed, want) {
			t.Errorf("%s may call %v, want %v", who, allowed, want)
		}
	}
	other, err := r.broker.Connect(t.Context())
	check(t, err)

	wantAllowed("a peer, while there is no host", other, open)
	r.serve(accept)
	wantAllowed("the host", r.host, every)
	wantAllowed("a peer", other, open)
	check(t, other.RequestName(t.Context(), "com.example.Console"))
	wantAllowed("a listed operator", other, every)
	check(t, r.Reinitialize(t.Context(), []byte(`{"storage":"memory:"}`)))
	wantAllowed("an operator that is no longer listed", other, open)
}
