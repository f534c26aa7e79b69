package cli

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

// The variables that hold secrets. A flag would show them in the list of processes.
const (
	tokenVariable         = "TINYEVENTQUEUES_TOKEN"
	deliverSecretVariable = "TINYEVENTQUEUES_DELIVER_SECRET"
	classifyKeyVariable   = "TINYEVENTQUEUES_CLASSIFY_KEY"
)

// credentialInURL finds a user's password or token in a server's URL. That may also stand in
// the URL of NATS's option monitor, where "@" is encoded, or in one of MongoDB's options, such
// as tlsCertificateKeyFilePassword. Only an option's name counts: /run/secrets/ca.pem is no secret.
var credentialInURL = regexp.MustCompile(`(?i)@|[?&;](monitor=[^&]*%40|\w*(password|secret|token)\w*=|authMechanismProperties=)`)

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
	entries := []string{} // To os/exec, nil would mean the whole environment.
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		_, secret := s.variables.Load(name)
		switch {
		case secret, name == tokenVariable, name == deliverSecretVariable, name == classifyKeyVariable:
			continue
		case name == environment.Storage && location.OnDisk(value) == "" && credentialInURL.MatchString(value):
			// With no URL at all, a program that runs this command would silently use the default store.
			entry = name + "=" + location.Describe(value)
		}
		entries = append(entries, entry)
	}
	return entries
}
