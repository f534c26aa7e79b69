package cli

import (
	"context"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/server"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

const defaultListen = "127.0.0.1:8377"

// listenFlags say where and how serve listens.
type listenFlags struct {
	address     string
	certificate server.Certificate
}

func (f *listenFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "listen", defaultListen, "the `HOST:PORT` to listen on; \":PORT\" means every interface")
	cmd.Flags().StringVar(&f.certificate.CertFile, "tls-cert", "", "speak HTTPS, with the certificate chain in this PEM `FILE`")
	cmd.Flags().StringVar(&f.certificate.KeyFile, "tls-key", "", "the PEM `FILE` of that certificate's key")
}

func (f *listenFlags) secure() bool { return f.certificate.CertFile != "" }

func (f *listenFlags) loadCertificate() error {
	if !f.secure() {
		return nil
	}
	return f.certificate.Load()
}

func (f *listenFlags) open(ctx context.Context) (net.Listener, error) {
	if f.secure() != (f.certificate.KeyFile != "") {
		return nil, usagef("--tls-cert and --tls-key go together")
	}
	// To net.Listen, an empty address means any port on every interface.
	if _, port, err := net.SplitHostPort(f.address); err != nil || port == "" {
		return nil, usagef("--listen takes a host and a port, such as %s", defaultListen)
	}
	if err := f.loadCertificate(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.address)
	if err != nil || !f.secure() {
		return listener, err
	}
	return f.certificate.Secure(listener), nil
}

// origin returns the start of a URL at which this machine reaches the listener.
func (f *listenFlags) origin(bound *net.TCPAddr) string {
	host, _, _ := net.SplitHostPort(f.address) // open has checked it
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	scheme := "http://"
	if f.secure() {
		scheme = "https://"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(bound.Port))
}

// announce says where the server is, and warns of what the user may not expect.
func (s *service) announce(address net.Addr, token serverToken, byName map[string]*hooks.Hook) {
	bound := address.(*net.TCPAddr)
	origin := s.listen.origin(bound)
	if !bound.IP.IsLoopback() && !s.listen.secure() {
		s.console.Say("warning: other machines can connect without TLS, so tokens and text cross the network unencrypted")
	}
	if location.InMemory(s.storageURL()) {
		s.console.Say("warning: this store is in memory, so events that got 200 are lost when the server stops")
	}
	s.console.Say("Listening on %s", origin)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		s.console.Say("Send %s webhooks to %s/hooks/%s", byName[name].Format, origin, name)
	}
	if s.host.prints() {
		s.console.Say("Turns go to standard output. Give --deliver-url or --exec to hand them to an agent.")
	}
	if token.file == "" {
		s.console.Say("Sign in to the console with $%s at %s/", tokenVariable, origin)
		return
	}
	s.console.Say("The token is in %s", token.file)
	s.console.Say("Sign in to the console within an hour: %s", token.guard.SignInLink(origin))
}
