package mongodb

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/remote"
)

const (
	// product is the default database, and starts the name of every connection.
	product = "tinyeventqueues"

	maxAppNameBytes = 128
)

// settings are what a URL asks for.
type settings struct {
	driver   *options.ClientOptions
	servers  string
	database string
	timeout  time.Duration
	readOnly bool // from the caller, not the URL
}

func parseURL(text string) (settings, error) {
	a, err := remote.ParseAddress(text, "mongodb", "mongodb+srv")
	if err != nil {
		return settings{}, err
	}
	for name := range a.Options {
		// The driver ignores an option that it does not know.
		if strings.EqualFold(name, "namespace") {
			return settings{}, errors.New("write namespace=NAME in lower case for Open, and leave it out for Connect")
		}
	}
	database, err := url.PathUnescape(a.Path)
	if err != nil || len(database) > 63 || strings.ContainsAny(database, "/\\. \"$\x00") {
		return settings{}, errors.New(`the database's name must have at most 63 bytes, and no space or any of /\."$`)
	}

	// The driver insists on a "/" before the options, which most users leave out.
	driver := options.Client().ApplyURI(a.Scheme + "://" + a.Credentials + a.Servers() + "/" + a.Path + "?" + a.Query)
	if err := driver.Validate(); err != nil && a.Scheme == "mongodb+srv" {
		// The driver gives the same error for both causes.
		return settings{}, fmt.Errorf("DNS gives no servers for %s, or the driver refuses the URL: %w", a.Servers(), err)
	} else if err != nil {
		return settings{}, fmt.Errorf("the driver refuses the URL: %w", err)
	}
	s := settings{driver: driver, servers: a.Servers(), database: cmp.Or(database, product), timeout: remote.CallTimeout}
	if driver.Timeout != nil {
		// The limit is on whole calls. On the client it would also end the change stream.
		s.timeout, driver.Timeout = cmp.Or(*driver.Timeout, s.timeout), nil
	}
	if driver.ServerSelectionTimeout == nil {
		driver.SetServerSelectionTimeout(remote.Scale(remote.DialTimeout, s.timeout))
	}
	name := product
	if driver.AppName != nil {
		name += " " + *driver.AppName
	}
	driver.SetAppName(strings.ToValidUTF8(name[:min(len(name), maxAppNameBytes)], "")).
		SetReadPreference(readpref.Primary()).
		SetReadConcern(readconcern.Majority()).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)}).
		SetLoggerOptions(options.Logger().SetSink(discardLog{}))
	return s, nil
}

// discardLog takes the place of the driver's log, which a variable meant for the
// host process would otherwise turn on, with users' text in it.
type discardLog struct{}

func (discardLog) Info(int, string, ...any)    {}
func (discardLog) Error(error, string, ...any) {}
