package bustest

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

//go:embed loader
var loaderSource embed.FS

// BuildLoader compiles the loader into dir, and returns its path for
// [Options.Loader]. The compiler is a command with any arguments; without one it
// is $CC, or gcc. One for Windows is known by "mingw" or "windows" in it.
func BuildLoader(ctx context.Context, dir string, compiler ...string) (string, error) {
	source, err := os.MkdirTemp("", "bustest-source-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	if err := os.CopyFS(source, loaderSource); err != nil {
		return "", err
	}
	if len(compiler) == 0 {
		compiler = strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "gcc"))
	}
	loader, link := filepath.Join(dir, "loader"), "-ldl"
	if all := strings.Join(compiler, " "); runtime.GOOS == "windows" || strings.Contains(all, "mingw") || strings.Contains(all, "windows") {
		loader, link = loader+".exe", "-static"
	}
	cmd := exec.CommandContext(ctx, compiler[0], compiler[1:]...)
	for _, name := range []string{"admit.c", "main.c", "pipe.c", "signals.c"} {
		cmd.Args = append(cmd.Args, filepath.Join(source, "loader", name))
	}
	cmd.Args = append(cmd.Args, "-O1", "-Wall", "-pthread", link, "-o", loader)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the loader with %s: %w\n%s", compiler[0], err, output)
	}
	return loader, nil
}
