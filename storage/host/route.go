package host

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// Name is the well-known bus name of a host's storage, and its interface.
const Name = "ai.tinyhumans.tinystorage.Storage"

const (
	defaultRoot    = "/ai/tinyhumans/tinystorage"
	invocationRoot = defaultRoot + "/Invocation/"
)

// A Route is a way to reach the host's storage. The zero value calls [Name].
type Route struct {
	destination  string
	root         string
	confidential bool
}

// Callback returns the route for the init key storage_callback, whose value is
// the unique name of a scoped callback, or [Name].
func Callback(name string) (Route, error) {
	switch {
	case name == Name:
		return Route{}, nil
	case bus.IsUniqueName(name):
		return Route{destination: name, confidential: true}, nil
	}
	return Route{}, errors.New(`storage_callback: must be a unique bus name, such as ":1.7", or ` + Name)
}

// Address returns the route for the init key storage_address.
func Address(host, objectRoot string) (Route, error) {
	if !bus.IsUniqueName(host) {
		return Route{}, errors.New(`storage_address.host: must be a unique bus name, such as ":1.7"`)
	}
	if !strings.HasPrefix(objectRoot, invocationRoot) || !bus.IsObjectPath(objectRoot) {
		return Route{}, errors.New("storage_address.object_root: must be an object path under " + invocationRoot)
	}
	return Route{destination: host, root: objectRoot}, nil
}

func (r Route) object() bus.Object {
	return bus.Object{
		Destination:  cmp.Or(r.destination, Name),
		Path:         cmp.Or(r.root, defaultRoot) + "/Documents",
		Interface:    Name,
		Confidential: r.confidential,
	}
}
