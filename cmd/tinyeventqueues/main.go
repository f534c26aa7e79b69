// Command tinyeventqueues runs a pipeline, looks inside one, and tries a
// configuration on recorded traffic. docs/command-line.md is its manual.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/cli"
	"github.com/tinyhumansai/tinyeventqueues/internal/version"
)

func main() {
	// Only "go install" of a published module records its checksum. It runs no Makefile to set the version.
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Sum != "" {
		version.Version = strings.TrimPrefix(build.Main.Version, "v")
	}
	// The first signal asks for a clean stop, and a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
