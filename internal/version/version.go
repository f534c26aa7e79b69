// Package version names the release that is being built.
package version

// Version is the git tag without its "v", set by the Makefile with -ldflags -X.
// A build without it still has a version that a TinyBus host admits.
var Version = "0.0.0-dev"
