package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/access"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// shortToken is the length below which a token could be guessed.
const shortToken = 16

// A serverToken is the guard of the token in use, and where that came from.
type serverToken struct {
	guard *access.Guard
	file  string // empty if the token is from the environment
}

func (s *service) token() (serverToken, error) {
	if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" {
		if len(token) < shortToken {
			s.console.Say("warning: %s is short enough to guess; use at least %d random characters", tokenVariable, shortToken)
		}
		return serverToken{guard: access.NewGuard(token)}, nil
	}
	file, err := s.tokenFile()
	if err != nil {
		return serverToken{}, err
	}
	token, err := access.LoadToken(file)
	if err != nil {
		return serverToken{}, fmt.Errorf("%w; or set %s", err, tokenVariable)
	}
	return serverToken{guard: access.NewGuard(token), file: file}, nil
}

// tokenFile is beside the store, so that a standby has the same token. For a store
// that is not on this machine's disk, it is beside the default store.
func (s *service) tokenFile() (string, error) {
	url := s.storageURL()
	if location.OnDisk(url) == "" {
		var err error
		if url, err = backends.DefaultURL(); err != nil {
			return "", fmt.Errorf("there is no folder in which to keep a token; set %s", tokenVariable)
		}
	}
	if location.Scheme(url) == "file" {
		return filepath.Join(location.OnDisk(url), "serve.token"), nil
	}
	return location.OnDisk(url) + ".token", nil
}
