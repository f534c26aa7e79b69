package cli

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// The variables that hold secrets. A flag would show them in the list of processes.
const (
	tokenVariable         = "TINYEVENTQUEUES_TOKEN"
	deliverSecretVariable = "TINYEVENTQUEUES_DELIVER_SECRET"
	classifyKeyVariable   = "TINYEVENTQUEUES_CLASSIFY_KEY"
)

// secrets keeps the command's own secrets from the programs that it starts. An agent
// reads what strangers write, and could be talked into printing its environment.
type secrets struct {
	variables sync.Map // the names that a hooks file or --deliver-header has given
}

// getenv reads a variable that holds a secret.
func (s *secrets) getenv(name string) string {
	s.variables.Store(name, true)
	return os.Getenv(name)
}

// environment returns the environment for a program, without the secrets.
func (s *secrets) environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, secret := s.variables.Load(name)
		return secret || name == tokenVariable || name == deliverSecretVariable || name == classifyKeyVariable
	})
}
