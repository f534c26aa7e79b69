package remote

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

var (
	host = regexp.MustCompile(`^([\pL\pN._%-]+|\[[0-9A-Za-z:.%]+\])(:[0-9]{1,5})?$`)

	errCredentials = errors.New("the URL is malformed: percent-encode each @ : / ? # and % in the user name and password, and each @ after them")
	errHosts       = errors.New("the URL needs one or more servers, as HOST or HOST:PORT, separated by commas")
	errOptions     = errors.New("the URL's options are malformed: write ?NAME=VALUE&NAME=VALUE, and percent-encode the values")
)

// An Address is SCHEME://USER:PASSWORD@HOST,HOST/PATH?OPTIONS taken apart.
type Address struct {
	Scheme      string
	Credentials string // as written, with its "@"; empty if there are none
	Hosts       []string
	Path        string // as written, without its "/"
	Query       string // as written, without its "?"
	Options     url.Values
}

// ParseAddress parses a URL that has one of the given schemes. The clients'
// own parsers quote the text that they refuse, which may be a password with a stray
// "/" or "%". So they are only given URLs that have passed this parser.
func ParseAddress(text string, schemes ...string) (Address, error) {
	a := Address{Scheme: location.Scheme(text)}
	rest, ok := strings.CutPrefix(text[len(a.Scheme):], "://")
	if !ok || !slices.Contains(schemes, a.Scheme) {
		return Address{}, fmt.Errorf("the URL must start with %s://", strings.Join(schemes, ":// or "))
	}
	at := strings.IndexByte(rest, '@') + 1
	a.Credentials, rest = rest[:at], rest[at:]
	// A list of whole URLs is how NATS users name a cluster.
	rest = strings.ReplaceAll(rest, ","+a.Scheme+"://"+a.Credentials, ",")
	if _, err := url.PathUnescape(a.Credentials); err != nil || strings.Contains(rest, "@") ||
		strings.ContainsAny(a.Credentials, "/?#") || strings.Count(a.Credentials, ":") > 1 {
		return Address{}, errCredentials
	}

	rest, a.Query, _ = strings.Cut(rest, "?")
	rest, a.Path, _ = strings.Cut(rest, "/")
	a.Hosts = strings.Split(rest, ",")
	if slices.ContainsFunc(a.Hosts, func(h string) bool { return !host.MatchString(h) }) {
		return Address{}, errHosts
	}
	var err error
	a.Options, err = url.ParseQuery(a.Query)
	if err != nil {
		return Address{}, errOptions
	}
	return a, nil
}

// User returns the decoded credentials, or nil if there are none.
func (a Address) User() *url.Userinfo {
	if a.Credentials == "" {
		return nil
	}
	name, password, hasPassword := strings.Cut(strings.TrimSuffix(a.Credentials, "@"), ":")
	name, _ = url.PathUnescape(name) // ParseAddress has checked the escapes.
	password, _ = url.PathUnescape(password)
	if hasPassword {
		return url.UserPassword(name, password)
	}
	return url.User(name)
}

// Servers names the servers, for an error.
func (a Address) Servers() string { return strings.Join(a.Hosts, ",") }
