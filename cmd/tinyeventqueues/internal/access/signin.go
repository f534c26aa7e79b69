package access

import (
	_ "embed"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/pageparts"
)

// SignInPath is where the sign-in page is. Its script and style are below it.
const SignInPath = "/signin"

var (
	//go:embed page/signin.html
	pageHTML []byte
	//go:embed page/signin.js
	pageScript []byte
	//go:embed page/signin.css
	pageStyle string
)

const htmlType = "text/html; charset=utf-8"

// Register adds the sign-in page and its requests to mux.
func (g *Guard) Register(mux *http.ServeMux) {
	mux.Handle("GET "+SignInPath, file(htmlType, pageHTML))
	mux.Handle("GET "+SignInPath+"/signin.js", file("text/javascript; charset=utf-8", pageScript))
	mux.Handle("GET "+SignInPath+"/signin.css", file("text/css; charset=utf-8", []byte(pageparts.Style+pageStyle)))
	mux.Handle("POST "+SignInPath, http.NewCrossOriginProtection().Handler(http.HandlerFunc(g.signIn)))
}

// Pages shows the sign-in page to a browser that has not signed in, in place of
// what next serves. That must be static files alone, since a cookie opens them.
func (g *Guard) Pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie(g.cookieName())
		if g.Allows(r) || err == nil && g.isKey(forPages, cookie.Value) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", htmlType)
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = w.Write(pageHTML) // A browser that has left needs no answer.
	})
}

// signIn answers the token or a link's code with a new session key. Given a session key,
// it renews only the cookie, so a session cannot be extended for ever.
func (g *Guard) signIn(w http.ResponseWriter, r *http.Request) {
	session, expires := bearer(r), time.Now().Add(sessionLifetime)
	switch {
	case g.isToken(session), g.isKey(forSignIn, session):
		session = g.key(forSession, expires)
	case !g.isKey(forSession, session):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the token is wrong, or the link has expired", http.StatusUnauthorized)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(), Value: g.key(forPages, expires), Path: "/", Expires: expires,
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"session":%q}`, session)
}

// cookieName differs between tokens, because servers on one host share their cookies.
func (g *Guard) cookieName() string {
	return "tinyeventqueues-" + hex.EncodeToString(g.secret[:2])
}

func file(contentType string, content []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(content) // A browser that has left needs no answer.
	})
}
