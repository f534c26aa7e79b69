// Package browser runs headless Chromium for the tests of web pages.
package browser

import (
	"context"
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of Chromium. Without one it skips the test, or fails it if
// TINYEVENTQUEUES_REQUIRE_ALL is 1.
func Find(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") == "1" {
		t.Fatal("Chromium is not on PATH, and TINYEVENTQUEUES_REQUIRE_ALL is set")
	}
	t.Skip("install Chromium to test pages in a browser")
	return ""
}

// Command prepares Chromium with a new profile. It can reach no address but 127.0.0.1.
func Command(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root without it
	}
	return exec.CommandContext(ctx, Find(t), append(flags, args...)...)
}
