// Command release builds, checks and loads the release archives. The targets in
// release.mk run it from the root of the source, and docs/releasing.md describes them.
//
//	release dist VERSION [PLATFORM...]   build archives and checksum.toml into dist/
//	release gather VERSION               write checksum.toml, given every key's archive
//	release verify VERSION [ARCHIVE...]  unpack archives elsewhere, and load them
//	release next BUMP [TAG...]           print the tag that follows the highest one
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
)

const (
	project = "tinyeventqueues"
	distDir = "dist"
)

var errUsage = errors.New("usage: release dist|gather|verify VERSION ..., or release next BUMP [TAG...]")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) < 2 {
		return errUsage
	}
	switch args[0] {
	case "dist":
		return dist(ctx, args[1], args[2:], out)
	case "gather":
		return gather(distDir, args[1])
	case "verify":
		return verify(ctx, args[1], args[2:], out)
	case "next":
		tag, err := nextTag(args[1], args[2:])
		if err == nil {
			fmt.Fprintln(out, tag)
		}
		return err
	}
	return errUsage
}

// output runs a command, and returns what it printed. An error includes its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(cmd.Args, " "), err, text, &stderr)
	}
	return strings.TrimSpace(string(text)), nil
}
