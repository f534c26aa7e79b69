// Command tinyeventqueues runs a pipeline, looks inside one, and tries a
// configuration on recorded traffic. docs/command-line.md is its manual.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/cli"
)

func main() {
	// The first signal asks for a clean stop, and a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
