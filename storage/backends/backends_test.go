package backends

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestOpenChoosesByScheme(t *testing.T) {
	dir := t.TempDir()
	for url, want := range map[string]string{
		"memory:":                             "*memory.Store",
		"SQLITE:" + dir + "/a.db?namespace=n": "*sqlite.Store",
		"file:" + dir:                         "*file.Store",
	} {
		s, err := Open(t.Context(), url)
		if got := fmt.Sprintf("%T", s); err != nil || got != want {
			t.Fatalf("Open(%q) = %s, %v", url, got, err)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestOpenReadOnlyFindsNoStore(t *testing.T) {
	dir := t.TempDir()
	for _, url := range []string{"memory:", "sqlite:" + dir + "/a.db", "FILE:" + dir} {
		if s, err := OpenReadOnly(t.Context(), url); s != nil || !errors.Is(err, storage.ErrNoStore) {
			t.Errorf("OpenReadOnly(%q) = %v, %v", url, s, err)
		}
	}
	if _, err := OpenReadOnly(t.Context(), "a.db"); err == nil || !strings.Contains(err.Error(), "no scheme") {
		t.Errorf("OpenReadOnly without a scheme = %v", err)
	}
}

// None of these gets as far as a connection.
func TestErrorsNameTheCauseAndNoPassword(t *testing.T) {
	for url, want := range map[string]string{
		"":                                       "no scheme",
		"store.db":                               "no scheme",
		`C:\data\store.db`:                       "no scheme",
		"//user:hunter2@db":                      "no scheme",
		"hunter2:x@db":                           "scheme",
		"postgres://user:hunter2@db":             `unknown URL scheme "postgres"`,
		"memory://user:hunter2@db":               "no path",
		"sqlite:a.db?password=hunter2":           "only option",
		"mongodb://user:hunter2@db/?namespace=A": "mongodb: the namespace",
		"mongodb+srv://user:hunter2@db/?namespace=A": "mongodb: the namespace",
		"nats://user:hunter2@db?namespace=A":         "nats: the namespace",
		"tls://user:hunter2@db?namespace=A":          "nats: the namespace",
	} {
		s, err := Open(t.Context(), url)
		if s != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) = %v, %v; want %q", url, s, err, want)
		}
	}
}

func TestDataDirectory(t *testing.T) {
	home, set := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, test := range []struct{ system, variable, want string }{
		{"linux", set, set},
		{"linux", "relative", filepath.Join(home, ".local", "share")},
		{"darwin", set, filepath.Join(home, "Library", "Application Support")},
		{"windows", set, set},
		{"windows", "", filepath.Join(home, "AppData", "Local")},
	} {
		t.Setenv("XDG_DATA_HOME", test.variable)
		t.Setenv("LocalAppData", test.variable)
		if got, err := dataDirectory(test.system); err != nil || got != test.want {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
	if url, err := DefaultURL(); err != nil || !strings.HasPrefix(url, "sqlite:"+home) {
		t.Errorf("DefaultURL = %s, %v", url, err)
	}
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	if url, err := DefaultURL(); err == nil {
		t.Errorf("DefaultURL without a home = %s", url)
	}
}

func TestSalvageChoosesByScheme(t *testing.T) {
	dir := t.TempDir()
	for _, url := range []string{"sqlite:" + dir + "/a.db", "file:" + dir, "memory:"} {
		if err := Salvage(t.Context(), url, nil); !errors.Is(err, storage.ErrNoStore) {
			t.Errorf("%s: got %v, want no store", url, err)
		}
	}
}
