// Package location takes storage URLs apart. Its errors never repeat a URL,
// which may hold a password.
package location

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// DefaultNamespace is the namespace of a URL that names none.
const DefaultNamespace = "default"

const maxNamespaceBytes = 64

var (
	// option matches text that was meant as a query rather than a file's name.
	option = regexp.MustCompile(`^[A-Za-z_]+=[^/\\]*$`)
	scheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]{0,31}):`)

	plainName = regexp.MustCompile(`^[a-z0-9_-]+$`)
)

// Scheme returns the URL's scheme in lower case, or "" if it has none.
func Scheme(url string) string {
	return strings.ToLower(strings.TrimSuffix(scheme.FindString(url), ":"))
}

// CheckNamespace checks that name is 1 to 64 bytes of [a-z0-9_-], which every
// backend can use in the name of a file, a collection or a subject.
func CheckNamespace(name string) error {
	if len(name) > maxNamespaceBytes || !plainName.MatchString(name) {
		return fmt.Errorf("the namespace must be 1 to %d characters of a-z, 0-9, _ and -", maxNamespaceBytes)
	}
	return nil
}

// Split takes the namespace option out of a URL. The rest keeps every other
// option, byte for byte, for the backend's client to read.
func Split(url string) (rest, namespace string, err error) {
	at := strings.LastIndexByte(url, '?')
	if at < 0 {
		return url, DefaultNamespace, nil
	}
	var names []string
	others := slices.DeleteFunc(strings.Split(url[at+1:], "&"), func(option string) bool {
		name, ok := strings.CutPrefix(option, "namespace=")
		if ok {
			names = append(names, name)
		}
		return ok
	})
	switch {
	case len(names) == 0:
		return url, DefaultNamespace, nil
	case len(names) > 1:
		return "", "", errors.New("the URL names more than one namespace")
	}
	if err := CheckNamespace(names[0]); err != nil {
		return "", "", err
	}
	rest = url[:at]
	if len(others) > 0 {
		rest += "?" + strings.Join(others, "&")
	}
	return rest, names[0], nil
}

// Local splits "SCHEME:TEXT?namespace=NAME", the URL of a backend that has no
// other option. The text is literal: "%", "#" and "?" stand for themselves.
// Text that itself ends like an option needs an explicit namespace after it,
// so that a misspelt option is an error and not the name of a new, empty store.
func Local(url, wantScheme string) (text, namespace string, err error) {
	if Scheme(url) != wantScheme {
		return "", "", fmt.Errorf("the URL must start with %q", wantScheme+":")
	}
	text = url[len(wantScheme)+1:]
	at := strings.LastIndexByte(text, '?')
	if at < 0 {
		return text, DefaultNamespace, nil
	}
	query := text[at+1:]
	if name, ok := strings.CutPrefix(query, "namespace="); ok && !strings.Contains(name, "&") {
		return text[:at], name, CheckNamespace(name)
	}
	if option.MatchString(query) {
		return "", "", fmt.Errorf("the only option of a %s: URL is ?namespace=NAME", wantScheme)
	}
	return text, DefaultNamespace, nil
}

// Path is [Local] for a URL that names a file or folder, whose absolute path it
// returns. It also accepts "SCHEME://PATH", and "~" for the home directory.
func Path(url, wantScheme string) (path, namespace string, err error) {
	if path, namespace, err = writtenPath(url, wantScheme); err != nil {
		return "", "", err
	}
	path, err = filepath.Abs(path)
	return path, namespace, err
}

// OnDisk returns the file or folder that a sqlite: or file: URL names, relative
// if it is written so. It returns "" for any other URL, and for a malformed one.
func OnDisk(url string) string {
	s := Scheme(url)
	if s != "sqlite" && s != "file" {
		return ""
	}
	path, _, _ := writtenPath(url, s) // opening the store reports the error
	return path
}

// Describe returns a URL as it may be stored or shown: with an absolute path, or else
// with no credentials, and with no option but the namespace.
func Describe(url string) string {
	s := Scheme(url)
	place, namespace, err := Path(url, s)
	if OnDisk(url) == "" {
		place, namespace, err = Split(url)
		place = "//" + servers(place)
	}
	switch {
	case err != nil:
		return s + ":"
	case namespace == DefaultNamespace:
		return s + ":" + place
	}
	return s + ":" + place + "?namespace=" + namespace
}

// servers returns the hosts and the path of a URL. An "@" among the options may end a
// password that was not encoded, so then it returns nothing.
func servers(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	rest, options, _ := strings.Cut(rest, "?")
	if strings.Contains(options, "@") {
		return ""
	}
	return rest[strings.LastIndexByte(rest, '@')+1:]
}

// InMemory reports whether url names a store that ends with its process.
func InMemory(url string) bool { return Scheme(url) == "memory" }

func writtenPath(url, wantScheme string) (path, namespace string, err error) {
	path, namespace, err = Local(url, wantScheme)
	if err != nil {
		return "", "", err
	}
	path = strings.TrimPrefix(path, "//")
	if drive, ok := strings.CutPrefix(path, "/"); ok && len(filepath.VolumeName(drive)) == len("C:") {
		path = drive
	}
	if path == "" {
		return "", "", fmt.Errorf("the URL needs a path after %q", wantScheme+":")
	}
	if strings.ContainsRune(path, 0) {
		return "", "", errors.New("the path holds a NUL character")
	}
	path, err = ExpandHome(path)
	return path, namespace, err
}

// ExpandHome puts the home directory in place of a leading "~". A shell leaves
// that alone after a scheme or "--flag=", and so do cron and Windows.
func ExpandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("expand ~: %w", err)
	}
	return filepath.Join(home, rest), nil
}

// Beside returns a sqlite: or file: URL with suffix added to its path, and "" for any
// other URL.
func Beside(url, suffix string) string {
	path, namespace, err := Path(url, Scheme(url))
	if err != nil || OnDisk(url) == "" {
		return ""
	}
	return Scheme(url) + ":" + path + suffix + "?namespace=" + namespace
}
