// Package access decides who may use the API, the metrics and the console.
//
// A program sends the token as a bearer token. A browser trades the token, or the
// code of a sign-in link, for a session key, and sends that in the same way.
//
// The session key is kept in localStorage and not in a cookie. A browser attaches a
// cookie to requests that other pages make, and shows it to a server on any other
// port of the same host. localStorage belongs to one scheme, host and port, so no
// other page gets the key, even one whose name has been pointed at this server. The
// only cookie opens the console's static files, which hold no data.
package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// LinkLifetime is how long a sign-in link works. It is short, because the link is
	// printed, and so may end up in a log.
	LinkLifetime    = time.Hour
	sessionLifetime = 30 * 24 * time.Hour
)

// A purpose is what a key is for. A key is good for no other purpose than its own.
type purpose string

const (
	forSignIn  purpose = "sign-in"
	forSession purpose = "session"
	forPages   purpose = "pages"
)

// A Guard checks requests against one token. Its keys are signed with the token and
// stored nowhere, so they outlast a restart, and a new token ends them all.
type Guard struct{ secret [sha256.Size]byte }

// NewGuard returns the guard of a token, which must not be empty.
func NewGuard(token string) *Guard { return &Guard{secret: sha256.Sum256([]byte(token))} }

// Allows reports whether a request bears the token or a session key.
func (g *Guard) Allows(r *http.Request) bool {
	return g.isToken(bearer(r)) || g.isKey(forSession, bearer(r))
}

// SignInLink returns a link that signs a browser in to the server at origin. The
// code is in the fragment, which a browser sends to no server or proxy.
func (g *Guard) SignInLink(origin string) string {
	return origin + SignInPath + "#" + g.key(forSignIn, time.Now().Add(LinkLifetime))
}

func bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}

// isToken compares hashes, so that its time does not reveal even the token's length.
func (g *Guard) isToken(offered string) bool {
	hash := sha256.Sum256([]byte(offered))
	return hmac.Equal(hash[:], g.secret[:])
}

// key returns the time of expiry, a dot, and a signature of that time and the purpose.
func (g *Guard) key(use purpose, expires time.Time) string {
	seconds := strconv.FormatInt(expires.Unix(), 10)
	mac := hmac.New(sha256.New, g.secret[:])
	mac.Write([]byte(string(use) + " " + seconds))
	return seconds + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (g *Guard) isKey(use purpose, offered string) bool {
	prefix, _, _ := strings.Cut(offered, ".")
	seconds, err := strconv.ParseInt(prefix, 10, 64)
	expires := time.Unix(seconds, 0)
	return err == nil && time.Now().Before(expires) && hmac.Equal([]byte(offered), []byte(g.key(use, expires)))
}
