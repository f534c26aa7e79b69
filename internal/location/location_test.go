package location_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

func TestSplit(t *testing.T) {
	for url, want := range map[string][2]string{
		"nats://a,b":                                    {"nats://a,b", "default"},
		"nats://a?namespace=n-1":                        {"nats://a", "n-1"},
		"mongodb://a/?x=%2F":                            {"mongodb://a/?x=%2F", "default"},
		"mongodb://a/?x=1&namespace=n&y=%2":             {"mongodb://a/?x=1&y=%2", "n"},
		"nats://a?namespace=":                           {},
		"nats://a?namespace=Upper":                      {},
		"nats://a?namespace=a&namespace=b":              {},
		"nats://a?namespace=" + strings.Repeat("n", 65): {},
	} {
		rest, namespace, err := location.Split(url)
		if got := [2]string{rest, namespace}; got != want || (err != nil) != (rest == "") {
			t.Errorf("Split(%q) = %q, %v; want %q", url, got, err, want)
		}
	}
}

func TestPath(t *testing.T) {
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	for url, want := range map[string][2]string{
		"sqlite:a.db":                  {"a.db", "default"},
		"SQLite:/a/b.db?namespace=n":   {"/a/b.db", "n"},
		"sqlite:///a/b.db":             {"/a/b.db", "default"},
		"sqlite://a.db":                {"a.db", "default"},
		"sqlite:~/a.db":                {home + "/a.db", "default"},
		"sqlite:~a.db":                 {"~a.db", "default"},
		"sqlite:50%25 #1?.db":          {"50%25 #1?.db", "default"},
		"sqlite:a?b=c/d.db":            {"a?b=c/d.db", "default"},
		"sqlite:a?b=c?namespace=n":     {"a?b=c", "n"},
		"sqlite:a.db?namspace=n":       {},
		"sqlite:a.db?namespace=n&x=1":  {},
		"sqlite:a.db?namespace=../etc": {},
		"sqlite:?namespace=n":          {},
		"sqlite:a\x00b":                {},
		"file:a":                       {},
	} {
		if want[0] != "" {
			want[0], _ = filepath.Abs(want[0])
		}
		path, namespace, err := location.Path(url, "sqlite")
		if got := [2]string{path, namespace}; got != want || (err != nil) != (path == "") {
			t.Errorf("Path(%q) = %q, %v; want %q", url, got, err, want)
		}
	}
}

func TestOnDisk(t *testing.T) {
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	drive := "/C:/a"
	if runtime.GOOS == "windows" {
		drive = "C:/a"
	}
	for url, want := range map[string]string{
		"sqlite:a.db": "a.db", "FILE:///a/b?namespace=n": "/a/b", "sqlite:///C:/a": drive, "sqlite:what?.db": "what?.db",
		"sqlite:~/a": filepath.Join(home, "a"), "sqlite:~a": "~a", "memory:": "", "nats://host": "", "sqlite:a?namspace=n": "",
	} {
		if got := location.OnDisk(url); got != want {
			t.Errorf("OnDisk(%q) = %q, want %q", url, got, want)
		}
	}
}

// Any URL that is accepted has a namespace that is safe in a file's name.
func FuzzURL(f *testing.F) {
	f.Add("sqlite:a?namespace=b")
	f.Add("nats://user:secret@host?a=b&namespace=c")
	f.Fuzz(func(t *testing.T, url string) {
		if rest, namespace, err := location.Split(url); err == nil && (location.CheckNamespace(namespace) != nil || len(rest) > len(url)) {
			t.Errorf("Split = %q, %q", rest, namespace)
		}
		if path, namespace, err := location.Path(url, "sqlite"); err == nil && (location.CheckNamespace(namespace) != nil || !filepath.IsAbs(path)) {
			t.Errorf("Path = %q, %q", path, namespace)
		}
	})
}

func TestDescribeLeavesOutCredentialsAndOptions(t *testing.T) {
	for url, want := range map[string]string{
		"mongodb://ana:s3cr3t@a:1,b:2/db?tlsCertificateKeyFilePassword=s3cr3t&namespace=x": "mongodb://a:1,b:2/db?namespace=x",
		"nats://s3cr3t@a?monitor=http://a:8222":                                            "nats://a",
		"nats://ana:s3@cr/3t@a":                                                            "nats://a",
		"nats://ana:s3cr3t?more@a":                                                         "nats://",
		"nats://ana:s3cr3t?namespace=no good@a":                                            "nats:",
	} {
		if got := location.Describe(url); got != want || location.Beside(url, ".new") != "" {
			t.Errorf("Describe(%s) = %s, want %s and nothing beside it", url, got, want)
		}
	}
	path, _ := filepath.Abs("a.db.new")
	if got := location.Describe(location.Beside("sqlite:a.db?namespace=x", ".new")); got != "sqlite:"+path+"?namespace=x" {
		t.Errorf("the store beside a.db is %s", got)
	}
}
