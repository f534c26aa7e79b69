package nats

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/remotetest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func works(t *testing.T, url string) {
	t.Helper()
	s := open.Must(t, url)
	is(t, "Commit", remotetest.Advance(t.Context(), s, 0), nil)
	remotetest.Wakes(t, s, open.Must(t, url))
}

func TestPasswordAndTLS(t *testing.T) {
	t.Parallel()
	url := testserver.NATS(t, testserver.Options{Secure: true}).URL("a")
	works(t, url)
	works(t, strings.Replace(url, "nats:", "tls:", 1))
	open.Refuses(t, strings.Replace(url, "word@", "wrong@", 1), "Authorization Violation")
	untrusting, _, _ := strings.Cut(url, "?")
	open.Refuses(t, untrusting, "certificate")

	first := testserver.NATS(t, testserver.Options{Secure: true}, func(o *server.Options) { o.TLSHandshakeFirst = true })
	works(t, first.URL("a")+"&tlsfirst=true")
	open.Refuses(t, "tls://user:s3cr3t@"+testserver.NATS(t, testserver.Options{}).Address(), "secure connection not available")
}

func TestToken(t *testing.T) {
	t.Parallel()
	address := testserver.NATS(t, testserver.Options{}, func(o *server.Options) { o.Authorization = "s3cr3t/1" }).Address()
	works(t, "nats://s3cr3t%2F1@"+address)
	open.Refuses(t, "nats://s3cr3t@"+address, "Authorization Violation")
}

// value returns what a function of the key libraries made, which cannot fail here.
func value[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func secretFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "secret")
	is(t, "WriteFile", os.WriteFile(path, data, 0o600), nil)
	return path
}

func TestNKey(t *testing.T) {
	t.Parallel()
	user := value(nkeys.CreateUser())
	url := testserver.NATS(t, testserver.Options{}, func(o *server.Options) {
		o.Nkeys = []*server.NkeyUser{{Nkey: value(user.PublicKey())}}
	}).URL("a")
	works(t, url+"&nkey="+secretFile(t, value(user.Seed())))
	open.Refuses(t, url+"&nkey="+secretFile(t, []byte("s3cr3t")), "seed")
	open.Refuses(t, url+"&nkey=SUs3cr3t", "nkey must name a file")
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, user := value(nkeys.CreateOperator()), value(nkeys.CreateUser())
	account, system := value(nkeys.CreateAccount()), value(value(nkeys.CreateAccount()).PublicKey())
	claims := jwt.NewAccountClaims(value(account.PublicKey()))
	claims.Limits.DiskStorage = -1
	accounts := &server.MemAccResolver{}
	is(t, "Store", accounts.Store(claims.Subject, value(claims.Encode(operator))), nil)
	is(t, "Store", accounts.Store(system, value(jwt.NewAccountClaims(system).Encode(operator))), nil)
	url := testserver.NATS(t, testserver.Options{}, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{value(operator.PublicKey())}, accounts, system
	}).URL("a")

	token := value(jwt.NewUserClaims(value(user.PublicKey())).Encode(account))
	works(t, url+"&creds="+secretFile(t, value(jwt.FormatUserConfig(token, value(user.Seed())))))
	open.Refuses(t, url+"&creds=eyJs3cr3t", "the file in the option creds cannot be read: no such file")
}

// The permissions that are enough are those that the manual lists.
func TestPermissions(t *testing.T) {
	t.Parallel()
	address := testserver.NATS(t, testserver.Options{}, func(o *server.Options) {
		o.Users = []*server.User{
			{Username: "enough", Password: "s3cr3t", Permissions: &server.Permissions{
				Publish: &server.SubjectPermission{Allow: []string{
					"tinyeventqueues.>", "$JS.API.STREAM.INFO.tinyeventqueues",
					"$JS.API.STREAM.CREATE.tinyeventqueues", "$JS.API.STREAM.MSG.GET.tinyeventqueues",
				}},
				Subscribe: &server.SubjectPermission{Allow: []string{"tinyeventqueues.notice.*", "_INBOX.>"}},
			}},
			{Username: "mute", Password: "s3cr3t", Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{">"}}}},
			{Username: "deaf", Password: "s3cr3t", Permissions: &server.Permissions{Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}}}},
		}
	}).Address()
	works(t, "nats://enough:s3cr3t@"+address)
	open.RefusesAtItsTimeLimit(t, "nats://mute:s3cr3t@"+address+"?timeout=1s", "Permissions Violation for Publish")
	open.Refuses(t, "nats://deaf:s3cr3t@"+address, "Permissions Violation for Subscription")
}

func TestUnfitServers(t *testing.T) {
	t.Parallel()
	for want, adjust := range map[string]func(*server.Options){
		"start nats-server with -js": func(o *server.Options) { o.JetStream = false },
		"max_payload is 65536":       func(o *server.Options) { o.MaxPayload = 64 << 10 },
	} {
		open.Refuses(t, testserver.NATS(t, testserver.Options{}, adjust).URL("a"), want)
	}
	for version, fit := range map[string]bool{"1.14.0": false, "2.11.9": false, "2.12.0": true, "3.0.0-beta": true} {
		if err := checkServer(version, 1<<20); (err == nil) != fit {
			t.Errorf("version %s: %v", version, err)
		}
	}
}

func TestStreamThatAnOperatorChanged(t *testing.T) {
	t.Parallel()
	url := testserver.NATS(t, testserver.Options{}).URL("")
	client, js := mustConnect(t, url)
	config := value(js.Stream(t.Context(), product)).CachedInfo().Config

	config.MaxBytes = 4 << 10
	value(js.UpdateStream(t.Context(), config))
	s := open.Must(t, url)
	is(t, "Commit", s.Commit(t.Context(), step(0)), nil)
	large := step(1)
	large.Writes[1].Value = make([]byte, config.MaxBytes)
	if err := s.Commit(t.Context(), large); err == nil || !strings.Contains(err.Error(), "maximum bytes") {
		t.Errorf("Commit to a full stream: %v", err)
	}
	remotetest.Has(t, s, "head", "0")

	config.MaxMsgSize = 64 << 10
	value(js.UpdateStream(t.Context(), config))
	open.Refuses(t, url, "needs a max_msg_size of at least 787456: edit it")
	config.MaxMsgSize = 787456

	config.MaxAge, config.Discard = time.Hour, jetstream.DiscardOld
	value(js.UpdateStream(t.Context(), config))
	open.Refuses(t, url, "needs discard new, but not for each subject; no max_age: edit it")

	_, err := client.Namespace("a.>")
	if err == nil || !strings.Contains(err.Error(), "namespace must be") {
		t.Errorf("Namespace with a wildcard: %v", err)
	}
	shared := value(client.Namespace("a"))
	is(t, "Close", client.Close(), nil)
	is(t, "Commit after the client closed", shared.Commit(t.Context(), step(0)), storage.ErrClosed)
}

func TestURLsThatAreRefused(t *testing.T) {
	for rest, want := range map[string]string{
		"/path":                            "takes no path",
		"?namespace=A":                     "namespace must be",
		"?password=s3cr3t":                 "the options are",
		"?stream=a.b":                      "letters, digits",
		"?stream=a&stream=b":               "twice",
		"?replicas=0":                      "from 1 to 5",
		"?domain=a.b":                      "letters, digits",
		"?sync=off":                        "only value is unchecked",
		"?monitor=s3cr3t":                  "such as http://",
		"?monitor=http://a&sync=unchecked": "not both",
		"?timeout=10":                      "such as 10s",
		"?tlscert=a.pem":                   "both tlscert and tlskey",
		"?tlscert=s3cr3t&tlskey=s3cr3t":    "tlscert or tlskey cannot be read",
		"?tlsfirst=maybe":                  "true or false",
		"/s3cr3t@127.0.0.1":                "percent-encode",
	} {
		t.Run(rest, func(t *testing.T) { open.Refuses(t, "nats://user:s3cr3t@127.0.0.1:1"+rest, want) })
	}
	if _, err := Connect(t.Context(), "nats://127.0.0.1:1?namespace=a"); err == nil || !strings.Contains(err.Error(), "names none") {
		t.Errorf("Connect with a namespace: %v", err)
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("user:", "", "?stream=a&replicas=3&timeout=1s")
	f.Add("", "@x/", "?tlscert=a&tlskey=b")
	f.Fuzz(func(t *testing.T, before, after, options string) {
		if strings.Contains(options, "s3cr3t") {
			t.Skip()
		}
		s, err := parseURL("nats://" + before + "s3cr3t" + after + "@127.0.0.1" + options)
		if err != nil && strings.Contains(err.Error(), "s3cr3t") || strings.Contains(s.urls()+s.stream, "s3cr3t") {
			t.Errorf("the password shows in %s or %v", s.urls(), err)
		}
	})
}
