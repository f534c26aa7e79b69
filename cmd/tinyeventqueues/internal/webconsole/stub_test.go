package webconsole_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/webconsole"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/browser"
)

// openWithReplies opens a view of the console on a server that has a fixed reply for each
// method. It is for states that a real server takes long to reach.
func openWithReplies(t *testing.T, view string, replies map[string]any) *browser.Tab {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", webconsole.Handler())
	mux.HandleFunc("POST /v1/{method}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(replies[r.PathValue("method")]) // A browser that has left needs no answer.
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	tab := browser.Open(t)
	tab.Resize(1200)
	tab.Visit(server.URL + "/#" + view)
	return tab
}
