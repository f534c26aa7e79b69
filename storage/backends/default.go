package backends

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// DefaultURL returns the URL of the SQLite file tinyeventqueues/store.db in the
// user's data directory, and creates nothing. That directory is
//
//   - %LocalAppData% on Windows,
//   - ~/Library/Application Support on macOS,
//   - $XDG_DATA_HOME, or else ~/.local/share, elsewhere.
func DefaultURL() (string, error) {
	dir, err := dataDirectory(runtime.GOOS)
	if err != nil {
		return "", fmt.Errorf("storage: find the user's data directory: %w; give a storage URL instead", err)
	}
	return "sqlite:" + filepath.Join(dir, "tinyeventqueues", "store.db"), nil
}

func dataDirectory(system string) (string, error) {
	variable, belowHome := "XDG_DATA_HOME", ".local/share"
	switch system {
	case "windows":
		variable, belowHome = "LocalAppData", "AppData/Local"
	case "darwin":
		variable, belowHome = "", "Library/Application Support"
	}
	// A relative path would give each working directory a store of its own.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, belowHome), err
}
