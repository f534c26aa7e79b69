package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

// LoadToken returns the token that the file at path holds. If there is no such
// file, it makes one that only its owner can read, with a new token.
func LoadToken(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createToken(path); err != nil {
			return "", fmt.Errorf("create the token's file: %w", err)
		}
		info, err = os.Stat(path)
	}
	if err != nil {
		return "", err
	}
	// On Windows a file has its folder's permissions, and its mode says nothing about them.
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users have access to the token in %s; delete the file to get a new token, or give it mode 600", path)
	}
	text, err := textfile.ReadFile(path)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if token == "" {
		return "", fmt.Errorf("%s is empty; delete it to get a new token", path)
	}
	return token, nil
}

// createToken writes the file under another name and then links it, so a crash
// leaves no empty file, and two servers that start together agree on one token.
func createToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
