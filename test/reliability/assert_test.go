package reliability

import (
	"os"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v; want %+v", what, got, want)
	}
}

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %.500v; want an error with %q", err, word)
		}
	}
}

// lacking skips a test that this machine cannot run, unless all are required.
func lacking(t testing.TB, what string, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("TINYEVENTQUEUES_REQUIRE_ALL") == "1" {
		t.Fatalf("this test needs %s, and TINYEVENTQUEUES_REQUIRE_ALL is set: %v", what, err)
	}
	t.Skipf("this test needs %s: %v", what, err)
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
