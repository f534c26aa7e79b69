package access

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func bearing(method, path, credential string) *http.Request {
	r := httptest.NewRequest(method, path, nil)
	r.Header.Set("Authorization", "Bearer "+credential)
	return r
}

// signIn returns no session if the credential is refused.
func signIn(t *testing.T, g *Guard, credential string) (session string, cookie *http.Cookie) {
	t.Helper()
	mux, w := http.NewServeMux(), httptest.NewRecorder()
	g.Register(mux)
	mux.ServeHTTP(w, bearing(http.MethodPost, SignInPath, credential))
	if w.Code != http.StatusOK {
		return "", nil
	}
	var reply struct{ Session string }
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil {
		t.Fatal(err)
	}
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return reply.Session, cookie
}

func TestEachCredentialOpensOnlyItsOwnDoor(t *testing.T) {
	g := NewGuard("the token")
	_, code, _ := strings.Cut(g.SignInLink("http://localhost"), "#")
	session, cookie := signIn(t, g, code)
	if cookie == nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("the link gives the cookie %v", cookie)
	}
	foreign, _ := signIn(t, NewGuard("another token"), "another token")
	for name, c := range map[string]struct {
		credential    string
		data, signsIn bool
	}{
		"the token":                  {"the token", true, true},
		"a session":                  {session, true, true},
		"a link":                     {code, false, true},
		"the cookie":                 {cookie.Value, false, false},
		"nothing":                    {"", false, false},
		"part of the token":          {"the toke", false, false},
		"another server's session":   {foreign, false, false},
		"a session with a later end": {"9" + session, false, false},
	} {
		if got := g.Allows(bearing(http.MethodPost, "/v1/Stats", c.credential)); got != c.data {
			t.Errorf("%s opens the data: %v", name, got)
		}
		if got, _ := signIn(t, g, c.credential); (got != "") != c.signsIn {
			t.Errorf("%s signs in as %q", name, got)
		}
	}

	// A server on another port of this host is shown the cookie, so it must open no data.
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	pages := g.Pages(http.NotFoundHandler())
	before, after := httptest.NewRecorder(), httptest.NewRecorder()
	pages.ServeHTTP(before, r)
	r.AddCookie(cookie)
	pages.ServeHTTP(after, r)
	if before.Code != http.StatusUnauthorized || after.Code != http.StatusNotFound || g.Allows(r) {
		t.Errorf("a page answers %d without the cookie and %d with it; the cookie opens data: %v", before.Code, after.Code, g.Allows(r))
	}
}

func TestLinksAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGuard("the token")
		_, code, _ := strings.Cut(g.SignInLink(""), "#")
		session, _ := signIn(t, g, code)
		time.Sleep(LinkLifetime)
		if late, _ := signIn(t, g, code); late != "" {
			t.Error("an old link signs in")
		}
		if again, _ := signIn(t, NewGuard("the token"), session); again != session || session == "" {
			t.Errorf("after a restart, the session %q becomes %q", session, again)
		}
		time.Sleep(sessionLifetime - LinkLifetime)
		if g.Allows(bearing(http.MethodGet, "/metrics", session)) {
			t.Error("an old session is allowed")
		}
	})
}

func TestServersThatStartTogetherShareOneToken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "store.db.token")
	var tokens [4]string
	var starting sync.WaitGroup
	for i := range tokens {
		starting.Go(func() {
			var err error
			tokens[i], err = LoadToken(path)
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	files, _ := os.ReadDir(filepath.Dir(path))
	if one := tokens[0]; len(one) < 26 || tokens != [...]string{one, one, one, one} || len(files) != 1 {
		t.Errorf("the tokens are %q, in %v", tokens, files)
	}
}

func TestTokenFileAsPeopleLeaveIt(t *testing.T) {
	for _, c := range []struct {
		text string
		mode os.FileMode
		want string
	}{
		{"\ufeffsesame\r\n", 0o600, "sesame"},
		{" \n", 0o600, "is empty"},
		{"sesame", 0o644, "other users have access"},
	} {
		if c.mode != 0o600 && runtime.GOOS == "windows" {
			continue
		}
		path := filepath.Join(t.TempDir(), "token")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chmod(path, c.mode); err != nil {
			t.Fatal(err)
		}
		if token, err := LoadToken(path); token != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q with mode %o gives %q, %v; want %q", c.text, c.mode, token, err, c.want)
		}
	}
}
