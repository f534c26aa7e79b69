package nats

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	// product is the default stream, and the name of every connection.
	product = "tinyeventqueues"

	maxNameBytes = 64
	maxReplicas  = 5
)

// settings are what a URL asks for.
type settings struct {
	address       remote.Address
	stream        string
	replicas      int // zero if the URL does not say
	timeout       time.Duration
	security      []nats.Option
	domain        string
	monitors      []*url.URL
	syncUnchecked bool
	readOnly      bool // from the caller, not the URL
}

func parseURL(text string) (settings, error) {
	a, err := remote.ParseAddress(text, "nats", "tls")
	if err != nil {
		return settings{}, err
	}
	if a.Path != "" {
		return settings{}, errors.New("the URL takes no path: write ?stream=NAME or ?namespace=NAME")
	}
	s := settings{address: a, stream: product, timeout: remote.CallTimeout}
	// Credentials go in as options, so that no URL the client holds has them.
	if user := a.User(); user != nil {
		if password, ok := user.Password(); ok {
			s.security = append(s.security, nats.UserInfo(user.Username(), password))
		} else {
			s.security = append(s.security, nats.Token(user.Username()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Options)) {
		if len(a.Options[name]) > 1 {
			return settings{}, fmt.Errorf("the URL has the option %.32q twice", name)
		}
		if err := s.set(name, a.Options.Get(name)); err != nil {
			return settings{}, fmt.Errorf("option %.32q: %w", name, err)
		}
	}
	if s.syncUnchecked && s.monitors != nil {
		return settings{}, errors.New("give either monitor or sync=unchecked, not both")
	}
	return s, nil
}

// set applies one option. Its errors leave the value out, in case it is a secret.
func (s *settings) set(name, value string) (err error) {
	switch name {
	case "stream":
		s.stream = value
		return checkName(value)
	case "domain":
		s.domain = value
		return checkName(value)
	case "monitor":
		s.monitors, err = parseMonitors(value)
		return err
	case "sync":
		if value != "unchecked" {
			return errors.New("the only value is unchecked")
		}
		s.syncUnchecked = true
	case "replicas":
		s.replicas, err = strconv.Atoi(value)
		if err != nil || s.replicas < 1 || s.replicas > maxReplicas {
			return fmt.Errorf("want a number from 1 to %d", maxReplicas)
		}
	case "timeout":
		s.timeout, err = time.ParseDuration(value)
		if err != nil || s.timeout <= 0 {
			return errors.New("want a duration such as 10s")
		}
	case "creds":
		s.security = append(s.security, hidingPaths("creds", nats.UserCredentials(value)))
	case "nkey":
		s.security = append(s.security, func(o *nats.Options) error {
			option, err := nats.NkeyOptionFromSeed(value)
			if err != nil { // It quotes the path, which may be a seed that was pasted in its place.
				return errors.New("the option nkey must name a file that can be read, with a user's seed in it")
			}
			return option(o)
		})
	case "tlsca":
		s.security = append(s.security, hidingPaths("tlsca", nats.RootCAs(value)))
	case "tlscert", "tlskey":
		if !s.address.Options.Has("tlscert") || !s.address.Options.Has("tlskey") {
			return errors.New("give both tlscert and tlskey")
		}
		if name == "tlscert" {
			s.security = append(s.security, hidingPaths("tlscert or tlskey", nats.ClientCert(value, s.address.Options.Get("tlskey"))))
		}
	case "tlsfirst":
		first, err := strconv.ParseBool(value)
		if err != nil {
			return errors.New("want true or false")
		}
		if first {
			s.security = append(s.security, nats.TLSHandshakeFirst())
		}
	case "namespace":
		return errors.New("a Client serves every namespace, so its URL names none")
	default:
		return errors.New("the options are namespace, monitor, sync, domain, stream, replicas, timeout, creds, nkey, tlsca, tlscert, tlskey and tlsfirst")
	}
	return nil
}

// hidingPaths leaves the path out of an option's error, since a secret may have been pasted in its place.
func hidingPaths(name string, option nats.Option) nats.Option {
	return func(o *nats.Options) error {
		err := option(o)
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("the file in the option %s cannot be read: %w", name, unread.Err)
		}
		return err
	}
}

func checkName(name string) error {
	if len(name) > maxNameBytes || !check.IsPart(strings.ToLower(name)) {
		return fmt.Errorf("want 1 to %d letters, digits, _ and -", maxNameBytes)
	}
	return nil
}

func (s *settings) apiPrefix() string {
	if s.domain == "" {
		return jetstream.DefaultAPIPrefix
	}
	return "$JS." + s.domain + ".API."
}

// urls lists the servers as the client wants them.
func (s *settings) urls() string {
	scheme := s.address.Scheme + "://"
	return scheme + strings.Join(s.address.Hosts, ","+scheme)
}
