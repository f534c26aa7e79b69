package access

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/browser"
)

func TestThePageBlamesTheTokenOnlyIfItIsWrong(t *testing.T) {
	mux := http.NewServeMux()
	NewGuard("the token").Register(mux)
	// The token that is typed chooses what a proxy does with the request.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch bearer(r) {
		case "server down":
			w.WriteHeader(http.StatusBadGateway)
			_, _ = io.WriteString(w, "<html><body>Bad Gateway</body></html>")
			return
		case "other origin":
			r.Header.Set("Sec-Fetch-Site", "cross-site")
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)

	tab := browser.Open(t)
	tab.Visit(proxy.URL + SignInPath)
	tab.Await(`location.pathname === "/signin" && document.readyState === "complete"`)
	for token, want := range map[string]string{
		"wrong":        "That is not this server's token.",
		"server down":  "Could not sign in: the server or a proxy answered 502 Bad Gateway",
		"other origin": "Could not sign in: the server or a proxy answered 403 Forbidden (cross-origin request",
	} {
		tab.Await(`!document.getElementById("problem").replaceChildren()`)
		tab.Type("#token", token)
		tab.Press("Sign in")
		if got := tab.Await(`document.getElementById("problem").textContent`); !strings.HasPrefix(got, want) || strings.Contains(got, "<html>") {
			t.Errorf("%s: the page says %q; want %q", token, got, want)
		}
	}
}
